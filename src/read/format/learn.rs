//! Works out a layout never seen before, from what the columns of a sample look like.

use super::escapes::Escapes;
use super::fields::{Dialect, Fields, request_line, split_host, status, without_dash};
use super::kinds::{
    is_address, is_agent, is_host, is_method, is_missing, is_status, is_upstream, is_url,
};
use super::ncsa::{self, Tail};
use super::pattern::Pattern;
use super::shape::Shape;
use super::time;
use crate::model::is_private;
use crate::read::roles::{self, Role};

/// With fewer lines, a size that looks like a status proves nothing against the usual order.
const MIN_SAMPLE: usize = 3;
/// It takes this many URLs that are served again to tell a size from a duration.
const MIN_REPEATS: usize = 8;
/// A size is then the same at least this often, and a duration less often than this.
const STEADY: f64 = 0.8;
const UNSTEADY: f64 = 0.5;

pub enum Learned {
    Ncsa(Tail),
    Pattern(Pattern),
    /// More than one of its columns could be the status.
    Ambiguous(Pattern),
}

/// The layout of `line`. `sample` holds other lines of the log, of any layout, and
/// `is_first` says that no layout is known yet.
pub fn learn<'a>(
    line: &'a [u8],
    sample: impl Iterator<Item = &'a [u8]>,
    is_first: bool,
) -> Option<Learned> {
    let shape = Shape::of(line)?;
    shape.values.iter().position(|value| time::whole(value).is_some())?;
    let mut rows = vec![shape.values.clone()];
    let mut others = 0;
    for other in sample.filter_map(Shape::of) {
        match other.literals == shape.literals {
            true => rows.push(other.values),
            false => others += 1,
        }
    }
    let ranked: Vec<_> = shape.keys.iter().map(|key| roles::by_name(key)).collect();
    let mut table = Sample { roles: roles::best(&ranked), rows, shape: &shape };
    if shape.has_prefix {
        table.roles[0] = Role::Prefix;
    }
    table.find_time()?;
    let target = table.find_request()?;
    let certainty = table.find_status(target)?;
    let status = table.column(Role::Status)?;
    if shape.has_prefix
        && status != target + 1
        && table.rows.len() == 1
        && (others > 0 || !is_first)
    {
        // One line out of many is damaged, not a layout.
        return None;
    }
    table.find_size(target, status);
    table.find_the_rest(status);
    let pattern = table.pattern();
    let usual = [
        Role::Prefix,
        Role::Time,
        Role::Request,
        Role::Status,
        Role::Bytes,
        Role::Referrer,
        Role::Agent,
    ];
    let is_usual = table
        .roles
        .iter()
        .filter(|&&role| role != Role::Unused)
        .eq(&usual[..usual.len().min(table.roles.len())]);
    let tail = if table.roles.len() > usual.len() { Tail::Ignored } else { Tail::Refused };
    Some(match certainty {
        Certainty::Ambiguous => Learned::Ambiguous(pattern),
        Certainty::Clear
            if is_usual
                && pattern.dialect == Dialect::Plain
                && ncsa::read(line, tail, &mut Fields::default()).is_some() =>
        {
            Learned::Ncsa(tail)
        }
        Certainty::Clear => Learned::Pattern(pattern),
    })
}

enum Certainty {
    Clear,
    Ambiguous,
}

struct Sample<'a> {
    shape: &'a Shape<'a>,
    rows: Vec<Vec<&'a [u8]>>,
    roles: Vec<Role>,
}

impl Sample<'_> {
    fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&other| other == role)
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.rows.iter().map(move |row| row[column]).filter(|value| !is_missing(value))
    }

    /// The share of a column's values that are of this kind; 0 if it has none.
    fn share(&self, column: usize, kind: impl Fn(&[u8]) -> bool) -> f64 {
        let matching = self.values(column).filter(|value| kind(value)).count();
        matching as f64 / self.values(column).count().max(1) as f64
    }

    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == Role::Unused)
    }

    /// Gives `role` to the first free column that is mostly of this kind, unless a key has it.
    fn assign(&mut self, role: Role, kind: impl Fn(&[u8]) -> bool) -> Option<usize> {
        let column =
            self.column(role).or_else(|| self.free().find(|&c| self.share(c, &kind) > 0.5))?;
        self.roles[column] = role;
        Some(column)
    }

    fn find_time(&mut self) -> Option<usize> {
        let is_time = |value: &[u8]| time::whole(value).is_some();
        if let Some(column) = self.column(Role::Time).filter(|&c| self.share(c, is_time) == 0.0) {
            self.roles[column] = Role::Unused;
        }
        // A long number may be an id, so a written date comes first.
        self.assign(Role::Time, |value| is_time(value) && time::epoch(value).is_none())
            .or_else(|| self.assign(Role::Time, is_time))
    }

    /// Returns the last column of the request.
    fn find_request(&mut self) -> Option<usize> {
        let is_request = |value: &[u8]| request_line(value).is_some();
        if let Some(column) = self.assign(Role::Request, is_request) {
            return Some(column);
        }
        let method = self.assign(Role::Method, is_method);
        let path = self.column(Role::LoosePath).or_else(|| {
            let after_method = method.map(|method| method + 1).filter(|&c| c < self.roles.len());
            let url = after_method.filter(|&column| self.share(column, is_url) > 0.5);
            url.inspect(|&url| self.roles[url] = Role::Target);
            self.assign(Role::Target, |value| value.starts_with(b"/"))
        });
        let Some(path) = path else {
            // A log may well start with a probe that was no request.
            let is_in_place =
                self.shape.has_prefix && self.shape.is_quoted(2) && self.roles.len() > 3;
            return is_in_place.then(|| self.roles[2] = Role::Request).map(|()| 2);
        };
        // With no method, only a key is evidence enough that a path was requested.
        method.or((!self.shape.keys[path].is_empty()).then_some(0))?;
        let next = path + 1;
        if self.roles.get(next) == Some(&Role::Unused) {
            if self.share(next, |value| value.starts_with(b"HTTP/")) > 0.5 {
                return Some(next);
            }
            if self.share(next, |value| {
                value.contains(&b'=') && !value.starts_with(b"/") && !is_url(value)
            }) > 0.5
            {
                self.roles[next] = Role::Query;
                return Some(next);
            }
        }
        Some(path)
    }

    fn find_status(&mut self, target: usize) -> Option<Certainty> {
        if self.column(Role::Status).is_some() {
            return Some(Certainty::Clear);
        }
        let is_filled = |&column: &usize| self.values(column).count() * 2 > self.rows.len();
        let candidates: Vec<usize> = (self.free().filter(is_filled))
            .filter(|&column| {
                self.shape.keys[column].is_empty() && self.share(column, is_status) >= 0.9
            })
            .collect();
        let next = target + 1;
        // A code that no standard has needs its size behind it, or it may be the size itself.
        let is_next_a_code = next + 1 < self.roles.len()
            && self.values(next + 1).all(|size| time::digits(size).is_some())
            && self.share(next, |value| status(value).is_some()) >= 0.9;
        let is_number = |column: usize| {
            column < self.roles.len() && self.share(column, |v| time::digits(v).is_some()) > 0.9
        };
        // A custom code followed by a size is still the usual order.
        let is_framed = self.shape.has_prefix
            || self.roles[target] == Role::Request && self.shape.is_quoted(target);
        let is_usual = self.shape.has_prefix
            && is_next_a_code
            && !is_number(next + 2)
            && candidates.first().is_none_or(|&first| first >= next);
        let first = if is_usual || candidates.is_empty() && is_next_a_code {
            next
        } else {
            *candidates.first()?
        };
        self.roles[first] = Role::Status;
        let is_rival = |&other: &usize| {
            let differing = self.rows.iter().filter(|row| row[first] != row[other]).count();
            let is_past_size = is_framed && (other > next + 1 || is_usual);
            let follows_convention =
                first == next && (self.rows.len() < MIN_SAMPLE || is_past_size);
            differing * 10 > self.rows.len() && !follows_convention
        };
        Some(if candidates.iter().any(is_rival) { Certainty::Ambiguous } else { Certainty::Clear })
    }

    /// The size is the number after the status, unless the values say that that is a duration.
    fn find_size(&mut self, target: usize, status: usize) {
        let is_number = |&column: &usize| {
            self.shape.keys[column].is_empty()
                && self.values(column).all(|it| time::digits(it).is_some())
        };
        let repeats_status = |column| {
            self.rows.len() >= MIN_SAMPLE
                && self.share(column, is_status) >= 0.9
                && !self.shape.has_prefix
        };
        let later = || self.free().filter(|&column| column > status);
        // Fields with keys may stand between the two.
        let next = later().find(|&column| self.shape.keys[column].is_empty());
        let usual = next.filter(is_number).filter(|&column| !repeats_status(column));
        let steadiness = |column| self.steadiness(column, target, status);
        let is_duration = usual.and_then(steadiness).is_some_and(|it| it < UNSTEADY);
        let steady = later().filter(is_number).find(|&column| steadiness(column) >= Some(STEADY));
        let size = if is_duration || usual.is_none() { steady.or(usual) } else { usual };
        size.filter(|_| self.column(Role::Bytes).is_none())
            .inspect(|&column| self.roles[column] = Role::Bytes);
    }

    /// How often a number is the same when a URL is served again, as a size is and a duration is
    /// not. `None` if the sample does not say, or if all URLs have one number.
    fn steadiness(&self, column: usize, target: usize, status: usize) -> Option<f64> {
        let url = [Role::Request, Role::Target, Role::LoosePath]
            .iter()
            .find_map(|&it| self.column(it))
            .unwrap_or(target);
        let served = self.rows.iter().filter(|row| row[status] == b"200");
        let mut served = Vec::from_iter(served.map(|row| (row[url], row[column])));
        served.sort_by_key(|(url, _)| *url);
        let again = Vec::from_iter(served.windows(2).filter(|pair| pair[0].0 == pair[1].0));
        let same = again.iter().filter(|pair| pair[0].1 == pair[1].1).count();
        let differs = served.windows(2).any(|pair| pair[0].1 != pair[1].1);
        (again.len() >= MIN_REPEATS && differs).then(|| same as f64 / again.len() as f64)
    }

    fn find_the_rest(&mut self, status: usize) {
        let is_free = |table: &Self, column| table.roles.get(column) == Some(&Role::Unused);
        // The combined format's pair of quoted fields, which a sample may show only as dashes.
        let is_pair = |&column: &usize| {
            [column, column + 1].into_iter().all(|c| {
                is_free(self, c) && self.shape.is_quoted(c) && self.shape.keys[c].is_empty()
            }) && column > status
                && self
                    .share(column, |value| is_host(value) || is_address(value) || is_agent(value))
                    <= 0.5
                && self.share(column + 1, |value| is_url(value) || is_address(value)) <= 0.5
        };
        let pair = self.free().find(is_pair).filter(|_| self.shape.has_prefix);
        if let Some(column) = pair {
            // A later `ua=` is then something else, such as the upstream's address.
            let pair = [Role::Referrer, Role::Agent];
            self.roles
                .iter_mut()
                .filter(|role| pair.contains(role))
                .for_each(|role| *role = Role::Unused);
            self.roles[column..column + 2].copy_from_slice(&pair);
        }
        let location = self.free().find(|column| {
            let is_redirect =
                |row: &Vec<&[u8]>| row[status].starts_with(b"3") && row[status] != b"304";
            self.rows.len() >= MIN_SAMPLE
                && self.rows.iter().any(|row| !is_redirect(row))
                && self.share(*column, |value| is_url(value) || value.starts_with(b"/")) > 0.9
                && self.rows.iter().all(|row| is_redirect(row) != is_missing(row[*column]))
        });
        location.inspect(|&column| self.roles[column] = Role::Location);
        self.assign(Role::Referrer, is_url);
        self.assign(Role::Agent, is_agent);
        self.assign(Role::Scheme, |value| matches!(value, b"http" | b"https"));
        if !self.shape.has_prefix {
            self.assign(Role::Client, is_address);
        }
        if !self.shape.has_prefix || super::prefix::prefix(self.rows[0][0]).host.is_empty() {
            self.assign(Role::Host, |value| is_host(value) && !is_upstream(value));
        }
        self.find_what_a_proxy_adds();
    }

    /// The quoted columns that follow the agent.
    fn find_what_a_proxy_adds(&mut self) {
        let Some(agent) = self.column(Role::Agent).filter(|_| self.shape.has_prefix) else {
            return;
        };
        let is_quoted = |column: usize| {
            self.roles.get(column) == Some(&Role::Unused) && self.shape.is_quoted(column)
        };
        let is_proxied =
            self.share(0, |prefix| is_private(super::prefix::prefix(prefix).client)) > 0.5;
        // Traefik adds a count, the router, the server's URL and a duration.
        let is_traefik = self.roles.len() == agent + 5
            && self.share(agent + 1, |count| time::digits(count).is_some()) > 0.9
            && self.shape.is_quoted(agent + 2)
            && self.share(agent + 4, |duration| duration.ends_with(b"ms")) > 0.9;
        if is_traefik {
            self.roles[agent + 2] = Role::Site;
        } else if is_proxied && is_quoted(agent + 1) && self.share(agent + 1, is_address) > 0.5 {
            self.roles[agent + 1] = Role::Forwarded;
        }
    }

    /// What nearly every target shows is the server's habit, and no client's.
    fn dialect(&self) -> Dialect {
        let column = self.column(Role::Request).or(self.column(Role::Target));
        let values = column.into_iter().flat_map(|column| self.values(column));
        let targets: Vec<&[u8]> =
            values.map(|value| request_line(value).map_or(value, |line| line.1)).collect();
        let is_habit = |count: usize, of: usize| count >= MIN_SAMPLE && count * 10 > of * 9;
        let count = |test: fn(&[u8]) -> bool| targets.iter().filter(|target| test(target)).count();
        let bare = count(|target| !target.contains(&b'?') || target.ends_with(b"?-"));
        if is_habit(count(|target| is_url(target) || split_host(target).is_some()), targets.len()) {
            Dialect::Balancer
        } else if is_habit(count(|target| without_dash(target).is_some()), bare) {
            Dialect::Dashed
        } else {
            Dialect::Plain
        }
    }

    fn pattern(&self) -> Pattern {
        let (separator, dialect) = (Some(self.shape.separator), self.dialect());
        let mut pattern =
            Pattern { escapes: Escapes::All, separator, dialect, ..Pattern::default() };
        for (column, literal) in self.shape.literals.iter().enumerate() {
            pattern.push_literal(literal);
            if let Some(&role) = self.roles.get(column) {
                // A second time has spaces too, so it cannot simply be passed over.
                let is_time = role == Role::Unused
                    && self.rows[0][column].contains(&b' ')
                    && time::written(self.rows[0][column]).is_some()
                    && !self.shape.is_quoted(column)
                    && !literal.ends_with(b"[");
                pattern.push_field(if is_time { Role::Time } else { role });
            }
        }
        pattern
    }
}
