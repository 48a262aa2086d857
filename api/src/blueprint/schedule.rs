//! When a blueprint's machines may be replaced, and when its cluster hibernates.

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::finding::{Finding, Findings};
use crate::non_empty;

/// When and in which order pools roll.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Maintenance {
    /// No roll starts outside it. By default a roll starts at once.
    pub window: Option<Window>,
    /// Follows the patch version that the channel recommends, with the channel's image for it.
    pub auto_update: Option<bool>,
    /// Rolls one pool at a time: the control plane, and then the groups in their order.
    pub sequential: Option<bool>,
}

/// While a cluster hibernates it has no workers, and its control plane's servers are shelved.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hibernation {
    /// True hibernates the cluster and false keeps it awake, whatever the schedules say.
    pub enabled: Option<bool>,
    /// It hibernates during each of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub schedules: Vec<Window>,
}

/// A time that comes every week.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    /// The days on which it begins. The default is every day.
    pub days: Option<Vec<Day>>,
    /// Such as `22:00`.
    pub start: String,
    /// Up to `24:00`. One before the start is on the next day.
    pub end: String,
    /// Such as `Europe/Berlin`. The default is UTC.
    pub time_zone: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Day {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

/// Where a moment lies among a window's times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub is_open: bool,
    /// When it next ends, or begins.
    pub until: Timestamp,
}

fn time_of_day(field: &str, text: &str) -> Result<Time, Findings> {
    Time::strptime("%H:%M", text)
        .map_err(|_| Finding::error(field, format!("{text:?} is not a time such as 22:00")).into())
}

impl Window {
    /// `path` is that of the window, for the findings.
    pub fn position(&self, path: &str, now: Timestamp) -> Result<Position, Findings> {
        let start = time_of_day(&format!("{path}.start"), &self.start)?;
        let end = if self.end == "24:00" { Time::MIN } else { time_of_day(&format!("{path}.end"), &self.end)? };
        if start == end && self.end != "24:00" {
            let problem = "is the same as the start, so the window never opens; a whole day is 00:00 to 24:00";
            return Err(Finding::error(format!("{path}.end"), problem).into());
        }
        let name = non_empty(&self.time_zone).unwrap_or("UTC");
        let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
            Finding::error(format!("{path}.timeZone"), format!("{name:?} is not a time zone such as Europe/Berlin"))
        })?;
        let at = |date: Date, time| zone.to_timestamp(date.to_datetime(time)).ok();
        let span =
            |date: Date| Some((at(date, start)?, at(if end > start { date } else { date.tomorrow().ok()? }, end)?));
        // Two weeks, since the clocks' going forward can swallow one.
        let dates = zone.to_datetime(now).date().saturating_sub(1.day()).series(1.day()).take(16);
        let mut spans = dates.filter(|date| self.begins_on(date.weekday())).filter_map(span);
        let (opens, closes) = spans
            .find(|(opens, closes)| opens < closes && now < *closes)
            .ok_or_else(|| Finding::error(format!("{path}.days"), "is empty, so the window never opens"))?;
        Ok(Position { is_open: opens <= now, until: if opens <= now { closes } else { opens } })
    }

    fn begins_on(&self, weekday: Weekday) -> bool {
        self.days.as_ref().is_none_or(|days| days.iter().any(|day| *day as i8 == weekday.to_monday_zero_offset()))
    }
}

impl Maintenance {
    /// `None` if it has no window.
    pub fn position(&self, now: Timestamp) -> Result<Option<Position>, Findings> {
        self.window.as_ref().map(|window| window.position("spec.maintenance.window", now)).transpose()
    }
}

impl Hibernation {
    pub fn positions(&self, now: Timestamp) -> Result<Vec<Position>, Findings> {
        let position =
            |(index, it): (usize, &Window)| it.position(&format!("spec.hibernation.schedules[{index}]"), now);
        self.schedules.iter().enumerate().map(position).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_window_follows_its_days_and_its_zone_over_midnight_and_a_change_of_the_clocks() {
        let night = json!({"days": ["Saturday"], "start": "22:00", "end": "4:00", "timeZone": "Europe/Berlin"});
        let skipped = json!({"days": ["Sunday"], "start": "02:30", "end": "03:00", "timeZone": "Europe/Berlin"});
        let whole = json!({"days": ["Monday"], "start": "00:00", "end": "24:00"});
        for (window, now, is_open, until) in [
            (&night, "2027-03-27T20:59:59Z", false, "2027-03-27T21:00:00Z"),
            (&night, "2027-03-27T21:00:00Z", true, "2027-03-28T02:00:00Z"),
            (&night, "2027-03-28T01:59:00Z", true, "2027-03-28T02:00:00Z"),
            (&night, "2027-03-28T02:00:00Z", false, "2027-04-03T20:00:00Z"),
            (&skipped, "2027-03-22T00:00:00Z", false, "2027-04-04T00:30:00Z"),
            (&whole, "2027-03-22T00:00:00Z", true, "2027-03-23T00:00:00Z"),
        ] {
            let position = Window::deserialize(window).unwrap().position("", now.parse().unwrap());
            assert_eq!(position, Ok(Position { is_open, until: until.parse().unwrap() }), "{now}");
        }
    }
}
