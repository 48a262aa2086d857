//! What is wrong with an object, field by field.

use std::fmt::{self, Display};
use std::net::IpAddr;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    /// Empty if no one field is at fault.
    pub field: String,
    pub problem: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings(pub Vec<Finding>);

impl Finding {
    pub fn error(field: impl Display, problem: impl Display) -> Self {
        Self { severity: Severity::Error, field: field.to_string(), problem: problem.to_string() }
    }

    /// For a finding about a spec that lies at `path` in another object.
    pub fn under(self, path: &str) -> Self {
        match self.field.strip_prefix("spec.") {
            Some(rest) => Self { field: format!("{path}.{rest}"), ..self },
            None => self,
        }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.as_str() {
            "" => f.write_str(&self.problem),
            field => write!(f, "{field}: {}", self.problem),
        }
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().join("; "))
    }
}

impl From<String> for Finding {
    fn from(problem: String) -> Self {
        Self::error("", problem)
    }
}

impl From<&str> for Finding {
    fn from(problem: &str) -> Self {
        Self::error("", problem)
    }
}

impl From<Finding> for Findings {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl Findings {
    pub fn add(&mut self, field: impl Display, problem: impl Display) {
        self.0.push(Finding::error(field, problem));
    }

    pub fn warn(&mut self, field: impl Display, problem: impl Display) {
        self.0.push(Finding { severity: Severity::Warning, ..Finding::error(field, problem) });
    }

    pub fn require(&mut self, holds: bool, field: &str, problem: impl Display) {
        if !holds {
            self.add(field, problem);
        }
    }

    pub fn refuse(&mut self, field: &str, problem: Option<String>) {
        self.0.extend(problem.map(|problem| Finding::error(field, problem)));
    }

    pub(crate) fn each(&mut self, path: &str, texts: &[String], holds: impl Fn(&str) -> bool, what: &str) {
        for (index, text) in texts.iter().enumerate() {
            self.require(holds(text), &format!("{path}[{index}]"), format_args!("{text:?} is not {what}"));
        }
    }

    pub(crate) fn unknown(&mut self, path: &str, fields: &crate::schema::Unknown) {
        fields.keys().for_each(|name| self.add(format_args!("{path}.{name}"), "is not a known field"));
    }

    pub(crate) fn address(&mut self, field: &str, text: &str) -> Option<IpAddr> {
        let address = text.parse().ok();
        self.require(address.is_some(), field, format_args!("{text:?} is not an IP address"));
        address
    }

    /// Adds the findings about a spec that is at `path`.
    pub fn add_under(&mut self, path: &str, checked: Result<(), Self>) {
        self.0.extend(checked.err().unwrap_or_default().under(path).0);
    }

    pub fn under(self, path: &str) -> Self {
        Self(self.0.into_iter().map(|finding| finding.under(path)).collect())
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.iter().map(Finding::to_string).collect()
    }

    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}
