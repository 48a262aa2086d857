//! The lines of a server's console log that tell why it is no Node.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// How many of its last lines are read.
pub const LINES: u32 = 2000;
const SHOWN: usize = 4;
const LINE_LIMIT: usize = 240;

/// In the order in which one leads to another.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Cause {
    System,
    Metadata,
    Dns,
    Command,
    Version,
    Pull,
    Endpoint,
    Kubeadm,
    CloudInit,
}

const SIGNS: [(Cause, &str); 9] = [
    (Cause::System, "Kernel panic|No space left on device|No bootable device"),
    (Cause::Metadata, "No active metadata service found|Used fallback datasource"),
    (
        Cause::Dns,
        r"Temporary failure (in name resolution|resolving)|Could not resolve host|no such host|lookup \S+( on \S+)?: ",
    ),
    (Cause::Command, r"(/etc/capo-rs/\S+\.sh|/scripts/runcmd): (line )?\d+: "),
    (
        Cause::Version,
        r"this version of kubeadm only supports|\[ERROR KubeletVersion\]|old API spec|unknown configuration",
    ),
    (Cause::Pull, r"\[ERROR ImagePull\]|failed to pull"),
    (
        Cause::Endpoint,
        "validate the identity of the API Server|failed to request the cluster-info|waiting for etcd's quorum",
    ),
    (Cause::Kubeadm, r"\[ERROR [\w-]+\]|error execution phase"),
    (Cause::CloudInit, "Failed to run module|Failed loading yaml"),
];

/// Without what may be a secret: a bootstrap token, a login in a URL, a URL's query, or a long run that looks like a key.
pub fn without_secrets(text: &str) -> String {
    static SECRETS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b|(://)[^/@\s]+@|(\?)[\w-]+=[^\s\x22]+|[A-Za-z0-9+_=]{40,}").ok()
    });
    SECRETS.as_ref().map(|it| it.replace_all(text, "$1$2(hidden)").into()).unwrap_or_default()
}

/// The likeliest cause first.
pub fn telling_lines(log: &str) -> Vec<(Cause, String)> {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(SIGNS.map(|(_, sign)| sign)).unwrap_or_default());
    let mut found = Vec::new();
    // sudo complains of the host's own name on many a healthy machine.
    for line in log.lines().filter(|line| !line.contains("sudo:")) {
        let Some(place) = SET.matches(line).iter().next() else { continue };
        let said =
            line.split_once("cloud-init[").and_then(|(_, rest)| rest.split_once("]: ")).map_or(line, |(_, said)| said);
        let said = without_secrets(said.replace(char::is_control, " ").trim());
        // Go puts the cause at the end.
        let skipped = said.chars().count().saturating_sub(LINE_LIMIT);
        let shown = if skipped == 0 { said } else { format!("...{}", String::from_iter(said.chars().skip(skipped))) };
        found.push((SIGNS[place].0, shown));
    }
    found.sort_by_key(|(cause, _)| *cause);
    found.dedup_by_key(|(cause, _)| *cause);
    found.truncate(SHOWN);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_cause_comes_first_and_no_secret_comes_with_it() {
        let log = "sudo: unable to resolve host a: Temporary failure in name resolution\n\
            [ 9.1] cloud-init[7]: error execution phase preflight: token abcdef.0123456789abcdef \x1b[2J\n\
            [ 9.2] cloud-init[7]: /etc/capo-rs/pre-kubeadm-0.sh: 1: https://me:word@host/a?sig=word: not found\n";
        let expected = [
            (Cause::Command, "/etc/capo-rs/pre-kubeadm-0.sh: 1: https://(hidden)host/a?(hidden) not found".to_owned()),
            (Cause::Kubeadm, "error execution phase preflight: token (hidden)  [2J".into()),
        ];
        assert_eq!(telling_lines(log), expected);
    }
}
