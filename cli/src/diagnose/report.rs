//! The links of the chain from a cluster's credentials to its add-ons, and what is found of each.

use serde::Serialize;

use crate::output::{GREEN, RED, paint, plain};

const SHOWN: usize = 6;

/// In the order in which one needs the other.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Link {
    Provider,
    Credentials,
    Quota,
    Spec,
    Network,
    Dns,
    SecurityGroups,
    Servers,
    Images,
    Console,
    LoadBalancer,
    Api,
    Nodes,
    Addons,
}

const ALL: [Link; 14] = {
    use Link::*;
    [
        Provider,
        Credentials,
        Quota,
        Spec,
        Network,
        Dns,
        SecurityGroups,
        Servers,
        Images,
        Console,
        LoadBalancer,
        Api,
        Nodes,
        Addons,
    ]
};

#[derive(Serialize)]
pub struct Fault {
    pub link: Link,
    pub evidence: String,
    pub fix: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The first is the likeliest cause of the others.
    pub faults: Vec<Fault>,
    pub unchecked: Vec<Link>,
    /// What the cluster waits for, if nothing is broken.
    pub waiting_for: Option<String>,
}

impl Report {
    pub fn add(&mut self, link: Link, evidence: impl ToString, fix: impl ToString) {
        let evidence = capo_kinds::shared::console::without_secrets(&evidence.to_string());
        let place = self.faults.partition_point(|it| it.link <= link);
        if self.faults.iter().all(|it| it.evidence != evidence) {
            self.faults.insert(place, Fault { link, evidence, fix: fix.to_string() });
        }
    }

    pub fn view(&self) -> String {
        let name = |link: &Link| serde_json::json!(link).as_str().unwrap_or_default().replace('-', " ");
        let line = |link: &Link| match self.faults.iter().any(|it| it.link == *link) {
            true => format!("{}  {}\n", paint(RED, "broken   "), name(link)),
            false if self.unchecked.contains(link) => format!("unchecked  {}\n", name(link)),
            false => format!("{}  {}\n", paint(GREEN, "ok       "), name(link)),
        };
        let chain = String::from_iter(ALL.iter().map(line));
        let Some(first) = self.faults.first() else {
            let waits = self.waiting_for.as_ref().map(|it| format!(" It is not ready yet: {}", plain(it)));
            return format!("{chain}\nNothing is broken.{}\n", waits.unwrap_or_default());
        };
        let alike = self.faults.iter().filter(|it| it.link == first.link).take(SHOWN);
        let evidence = String::from_iter(alike.map(|it| format!("  {}\n", plain(&it.evidence))));
        format!("{chain}\nThe first broken link: {}\n{evidence}\nFix: {}\n", name(&first.link), plain(&first.fix))
    }
}
