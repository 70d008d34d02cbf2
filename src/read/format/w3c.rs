//! The W3C extended format of IIS, CloudFront and others, whose `#Fields` line names the columns.

use super::fields::{Dialect, Fields, fits_status};
use super::kinds::{
    is_address, is_agent, is_host, is_method, is_missing, is_status, is_token, is_url,
};
use super::plan::{End, Plan, Times};
use super::split;
use super::time::{self, Stamp, digits};
use crate::model::{DAY, HOUR, Seconds};
use crate::read::roles::{self, Role};

/// Bounds the work that one `#Fields` line can cause for each line after it.
const MAX_COLUMNS: usize = 256;

const NAMES: &[(Role, &str)] = &[
    (Role::Date, "date date-local"),
    (Role::Time, "time time-local"),
    (Role::Method, "cs-method"),
    (Role::Target, "cs-uri-stem cs-uri"),
    (Role::Query, "cs-uri-query"),
    (Role::Status, "sc-status c-status"),
    (Role::Substatus, "sc-substatus"),
    (Role::Bytes, "sc-bytes bytes"),
    (Role::Host, "x-host-header cs-host cs(host)"),
    (Role::Site, "s-sitename"),
    (Role::Scheme, "cs-protocol"),
    (Role::Port, "s-port"),
    (Role::Client, "c-ip"),
    (Role::Forwarded, "x-forwarded-for cs(x-forwarded-for)"),
    (Role::Referrer, "cs(referer) cs(referrer)"),
    (Role::Agent, "cs(user-agent)"),
    (Role::Location, "sc(location)"),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Columns {
    roles: Vec<Role>,
    pub dialect: Dialect,
    local: bool,
    /// The HTTPERR log of Windows, which lists what never reached IIS.
    pub is_error_log: bool,
}

impl Columns {
    /// `by_iis` is false if the header names other software, which does not decode paths.
    pub fn new(names: &str, by_iis: bool) -> Columns {
        let names = names.to_ascii_lowercase();
        let names: Vec<&str> = names.split_ascii_whitespace().take(MAX_COLUMNS).collect();
        let ranked: Vec<_> =
            names.iter().map(|name| roles::find(NAMES, |known| known == *name)).collect();
        let mut roles = roles::best(&ranked);
        let has = |name| names.contains(&name);
        let dialect = if has("x-edge-location") { Dialect::CloudFront } else { Dialect::W3c };
        if by_iis
            && dialect == Dialect::W3c
            && has("cs-uri-stem")
            && (has("cs-uri-query") || has("sc-status"))
        {
            roles
                .iter_mut()
                .filter(|role| **role == Role::Target)
                .for_each(|role| *role = Role::Path);
        }
        Columns {
            roles,
            dialect,
            local: has("time-local") && !has("time"),
            is_error_log: has("s-reason"),
        }
    }

    /// `day` is the time in the `#Date` line, for a log with no date column.
    pub fn read<'a>(
        &self,
        line: &'a [u8],
        day: Option<Seconds>,
        fields: &mut Fields<'a>,
    ) -> Option<()> {
        fields.dialect = self.dialect;
        if is_tabbed(line) || self.split_plain(line, fields).is_none() {
            self.split_loose(line, fields)?;
            if line.contains(&b'"') && fields.get(Role::Agent).contains(&b' ') {
                fields.dialect = Dialect::Plain;
            }
        }
        let (clock, []) = time::clock(fields.get(Role::Time))? else { return None };
        let seconds = match (time::date(fields.get(Role::Date)), day) {
            (Some((midnight, [])), _) => midnight + clock,
            // A clock that has gone back is in the next day.
            (None, Some(start)) if !self.roles.contains(&Role::Date) => {
                start - HOUR + (clock - start + HOUR).rem_euclid(DAY)
            }
            _ => return None,
        };
        fields.stamp = Stamp { seconds, local: self.local };
        let (method, status) = (fields.get(Role::Method), fields.get(Role::Status));
        let has_status = !status.is_empty() || self.roles.contains(&Role::Status);
        let path = fields.get(Role::Path);
        let has_path = matches!(path, [] | [b'/' | b'*', ..]) || is_url(path);
        (has_status && has_path && fits_status(status) && (method.is_empty() || is_token(method)))
            .then_some(())
    }

    /// The plan for lines like `sample`, if they start with their date and time.
    pub fn plan(&self, sample: &[u8]) -> Option<Plan> {
        let [Role::Date, roles @ ..] = &self.roles[..] else { return None };
        if roles.first() != Some(&Role::Time) || self.is_error_log {
            return None;
        }
        let delimiter = if is_tabbed(sample) { b'\t' } else { b' ' };
        let mut plan = Plan::new(delimiter, b"");
        (plan.unusual, plan.habits.dialect) = (b'"', self.dialect);
        plan.times = Times::Columns { local: self.local };
        for (column, &role) in (1..).zip(roles) {
            let then: &[u8] = if column < roles.len() { &[delimiter] } else { b"" };
            plan.push(role, End::DELIMITER, then);
            plan.need_last();
        }
        Some(plan)
    }

    /// Whether the numbers are where this layout has them. Asked of one that is not in force.
    pub fn is_plausible(fields: &Fields) -> bool {
        let is_number = |role| fields.get(role).iter().all(u8::is_ascii_digit);
        is_status(fields.get(Role::Status))
            && [Role::Port, Role::Substatus, Role::Bytes].into_iter().all(is_number)
    }

    /// Single spaces and no quotes, as IIS writes.
    #[inline]
    fn split_plain<'a>(&self, line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
        let (mut roles, mut start) = (self.roles.iter(), 0);
        for end in memchr::memchr_iter(b' ', line).chain([line.len()]) {
            let value = &line[start..end];
            if matches!(value, [] | [b'"', ..]) {
                return None;
            }
            fields.set(*roles.next()?, value);
            start = end + 1;
        }
        roles.next().is_none().then_some(())
    }

    /// Tabs or runs of spaces, and values that may be quoted.
    fn split_loose<'a>(&self, line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
        let mut rest = line.trim_ascii();
        let by_tab = is_tabbed(rest);
        for &role in &self.roles {
            let ends = |at: &usize| matches!(rest.get(at + 1), None | Some(b' ' | b'\t'));
            let closing = match rest.first()? {
                b'"' => memchr::memchr_iter(b'"', rest).skip(1).find(ends),
                _ => None,
            };
            let bare_end = || split::find2(b'\t', if by_tab { b'\t' } else { b' ' }, rest);
            let end = closing.map(|at| at + 1).or_else(bare_end).unwrap_or(rest.len());
            fields.set(role, if closing.is_some() { &rest[1..end - 1] } else { &rest[..end] });
            rest = match &rest[end..] {
                [b'\t', rest @ ..] if by_tab => rest,
                rest => rest.trim_ascii_start(),
            };
        }
        rest.is_empty().then_some(())
    }

    /// The layout of a CloudFront line that has no header, if its columns are in the usual order.
    pub fn of_cloudfront(line: &[u8]) -> Option<Columns> {
        const START: &str = "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem \
            sc-status cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type \
            x-edge-request-id x-host-header cs-protocol";
        let values: Vec<_> = line.split(|&byte| byte == b'\t').take(MAX_COLUMNS).collect();
        let more = values.len().checked_sub(START.split(' ').count())?;
        let is_it = time::date(values[0]).is_some()
            && is_address(values[4])
            && is_host(values[6])
            && is_status(values[8]);
        is_it.then(|| Columns::new(&(START.to_owned() + &" -".repeat(more)), false))
    }

    /// The layout of an IIS line whose header is missing or wrong. IIS lets columns be left out,
    /// but never changes their order.
    pub fn guess(line: &[u8], sample: &[&[u8]]) -> Option<Columns> {
        let split =
            |line| <[u8]>::split(line, |&byte| byte == b' ').take(MAX_COLUMNS).collect::<Vec<_>>();
        let values = split(line);
        let [date, clock, ..] = values[..] else { return None };
        time::date(date)
            .zip(time::clock(clock))
            .filter(|_| date.len() == 10 && !line.contains(&b'\t'))?;
        let method = (2..values.len() - 1)
            .find(|&at| is_method(values[at]) && values[at + 1].starts_with(b"/"))?;
        let is_small = |text| digits(text).is_some_and(|substatus| substatus < 1000);
        let status = (method + 3..values.len().saturating_sub(2)).find(|&at| {
            is_status(values[at]) && is_small(values[at + 1]) && digits(values[at + 2]).is_some()
        })?;
        let rows: Vec<_> =
            sample.iter().map(|line| split(line)).filter(|row| row.len() == values.len()).collect();
        let holds = |at: usize, kind: fn(&[u8]) -> bool| {
            let present = || {
                rows.iter().chain([&values]).map(|row| row[at]).filter(|value| !is_missing(value))
            };
            present().filter(|value| kind(value)).count() * 2 > present().count()
        };
        let mut names = vec!["-"; values.len()];
        names[..2].copy_from_slice(&["date", "time"]);
        names[method..method + 2].copy_from_slice(&["cs-method", "cs-uri-stem"]);
        names[status..status + 2].copy_from_slice(&["sc-status", "sc-substatus"]);
        if values[2].starts_with(b"W3SVC") {
            names[2] = "s-sitename";
        }
        if values.len() >= status + 6 {
            names[status + 3] = "sc-bytes";
        }
        for (at, name) in names.iter_mut().enumerate().take(status).skip(method + 2) {
            *name = match () {
                _ if at <= method + 3 && holds(at, |text| digits(text).is_some()) => "s-port",
                _ if holds(at, is_address) => "c-ip",
                _ if at == method + 2 => "cs-uri-query",
                _ if holds(at, is_url) => "cs(referer)",
                _ if holds(at, is_agent) => "cs(user-agent)",
                _ if at + 1 == status && holds(at, is_host) => "cs-host",
                _ => "-",
            };
        }
        // The two defaults, where a sample holds only dashes.
        if status == method + 8 && names[method + 5] == "c-ip" && names[method + 7] == "-" {
            names[method + 6..status].copy_from_slice(&["cs(user-agent)", "cs(referer)"]);
        } else if status == method + 7 && names[method + 5] == "c-ip" {
            names[method + 6] = "cs(user-agent)";
        }
        Some(Columns::new(&names.join(" "), true))
    }
}

fn is_tabbed(line: &[u8]) -> bool {
    split::find2(b' ', b'\t', line).is_some_and(|at| line[at] == b'\t')
}
