//! Series as stacked bars, with a scale and dates.

use serde_json::json;

use crate::judge::proof::series::{Series, bin};
use crate::model::{DAY, HOUR, Seconds, Time};
use crate::words::{number, span};

const MOST_BARS: i64 = 70;
/// The page has no room for the single days of a longer log.
const MOST_DAYS: i64 = 4000;
/// A log with fewer days is charted by the hour, and one with fewer hours not at all.
const MIN_DAYS: i64 = 3;
const MIN_HOURS: i64 = 6;

pub struct Chart {
    pub title: String,
    /// The class and the name of each series that has hits.
    pub legend: Vec<(&'static str, &'static str)>,
    /// The value at the top of the scale.
    pub top: String,
    pub bars: Vec<Bar>,
    /// The dates of the first, the middle and the last bar.
    pub ticks: Vec<String>,
    /// The peak in words, and the place of its bar.
    pub peak: String,
    pub peak_at: usize,
    /// As JSON, if a bar has several days: the hits of each, for the scripts.
    pub days: Option<String>,
}

pub struct Bar {
    /// Its date and its values.
    pub label: String,
    /// Classes, with heights in percent.
    pub layers: Vec<(&'static str, String)>,
}

/// A series, with its class and its name.
pub type Layer = (&'static str, &'static str, Series);

/// The least round number that is no smaller.
fn round_up(value: u64) -> u64 {
    let power = 10u64.pow(value.max(1).ilog10());
    value.div_ceil(power) * power
}

impl Chart {
    /// `None` if there is nothing to see. `finest` is the unit of time that the series have.
    /// The peak is that of the layer with the class `peak_of`, or else of all together.
    pub fn new(
        what: &str,
        mut layers: Vec<Layer>,
        peak_of: Option<&str>,
        finest: Seconds,
        (first, last): (Seconds, Seconds),
    ) -> Option<Chart> {
        let units = |unit| last.div_euclid(unit) - first.div_euclid(unit) + 1;
        let unit = match finest {
            _ if units(DAY) >= MIN_DAYS => DAY,
            HOUR if units(HOUR) >= MIN_HOURS => HOUR,
            _ => return None,
        };
        // Whole units to a bar, or some bars would be taller only for holding one more.
        let (start, step) =
            (first - first.rem_euclid(unit), ((units(unit) - 1) / MOST_BARS + 1) * unit);
        let bars = (last - start) / step + 1;
        layers.retain(|(.., series)| series.iter().any(|&(_, hits)| hits > 0));
        let sums =
            layers.iter().map(|it| bin(&it.2, (start, start + bars * step - 1), bars as usize));
        let sums = Vec::from_iter(sums);
        let values =
            |at: i64| layers.iter().zip(&sums).map(move |(layer, sums)| (layer, sums[at as usize]));
        let highest = (0..bars).map(|at| values(at).map(|it| it.1).sum::<u64>()).max()?;
        let measured =
            layers.iter().find(|(class, ..)| Some(*class) == peak_of).map(|it| (it.0, it.1));
        let measure = |at| {
            values(at)
                .filter(|(it, _)| measured.is_none_or(|own| own.0 == it.0))
                .map(|it| it.1)
                .sum::<u64>()
        };
        let peak = (0..bars).rev().max_by_key(|&at| measure(at))?;
        let top = Some(round_up(highest)).filter(|&top| top > 0)?;
        let format = match unit {
            HOUR => "%-d %b %H:%M",
            _ if Time(first).format("%Y") != Time(last).format("%Y") => "%-d %b %Y",
            _ => "%-d %b",
        };
        let date = |at: i64| Time(start + at * step).format(format);
        let bar = |at| {
            let figures =
                values(at).map(|((_, name, _), value)| format!("{} {name}", number(value)));
            let height = |value: u64| format!("{:.1}", 100.0 * value as f64 / top as f64);
            let lead = if step == unit { String::new() } else { format!("{} from ", span(step)) };
            Bar {
                label: format!("{lead}{}: {}", date(at), Vec::from_iter(figures).join(", ")),
                layers: values(at)
                    .filter(|it| it.1 > 0)
                    .map(|(it, value)| (it.0, height(value)))
                    .collect(),
            }
        };
        let each = match step {
            HOUR => " an hour".to_owned(),
            DAY => " a day".to_owned(),
            _ => format!(", {} to a bar", span(step)),
        };
        let days = (step > DAY).then(|| {
            let (days, period) = (units(DAY), (start, start + units(DAY) * DAY - 1));
            let layers = layers.iter().map(|it| (it.0, it.1, bin(&it.2, period, days as usize)));
            json!({"start": start, "step": step / DAY, "layers": Vec::from_iter(layers)})
                .to_string()
        });
        Some(Chart {
            peak: format!(
                "{}{} {} {}",
                number(measure(peak)),
                measured.map(|(_, name)| format!(" {name}")).unwrap_or_default(),
                if step > DAY { "from" } else { "on" },
                date(peak)
            ),
            peak_at: peak as usize,
            days: days.filter(|_| units(DAY) <= MOST_DAYS),
            title: format!("{what}{each}"),
            legend: layers.iter().map(|(class, name, _)| (*class, *name)).collect(),
            top: number(top),
            bars: (0..bars).map(bar).collect(),
            ticks: [0, (bars - 1) / 2, bars - 1].map(date).into(),
        })
    }
}
