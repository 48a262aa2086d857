//! Brings etcd's members into line with a list, one change at a time. A new member is a learner until it has caught up.

use std::time::Duration;

use reqwest::Client;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::Etcd;

const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Deserialize, Serialize)]
pub struct Membership {
    pub etcd: Etcd,
    /// Each member's name and peer URL.
    pub wanted: Vec<(String, String)>,
    /// No other voter is ever removed, so an outdated list does no harm.
    pub retired: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    #[serde(rename = "ID")]
    id: String,
    /// Empty until it has started.
    pub name: String,
    #[serde(rename = "peerURLs")]
    peer_urls: Vec<String>,
    #[serde(rename = "clientURLs", skip_serializing)]
    client_urls: Vec<String>,
    pub is_learner: bool,
    /// Whether it votes, and can read from a quorum.
    pub is_healthy: bool,
}

#[derive(Debug, PartialEq)]
enum Change<'a> {
    Remove(&'a Member),
    Promote(&'a Member),
    Add(&'a str),
}

async fn call(http: &Client, url: &str, verb: &str, body: Value) -> Option<Value> {
    let answer = http.post(format!("{url}/v3/cluster/member/{verb}")).timeout(TIMEOUT).json(&body).send().await.ok()?;
    answer.error_for_status().ok()?.json().await.ok()
}

async fn with_health(http: &Client, member: Member) -> Member {
    let Some(url) = member.client_urls.first().filter(|_| !member.is_learner) else { return member };
    // A full database is full on every member, and a new one would be no better.
    let answer = http.get(format!("{url}/health?exclude=NOSPACE")).timeout(TIMEOUT).send().await;
    Member { is_healthy: answer.is_ok_and(|it| it.status().is_success()), ..member }
}

impl Membership {
    /// Makes the next change, if any is due. Returns the members as they were before it, or none without a quorum.
    pub async fn step(&self, http: &Client) -> Vec<Member> {
        let members = self.list(http).await;
        let Some(change) = self.next(&members) else { return members };
        let (verb, body) = match change {
            Change::Remove(member) => ("remove", json!({"ID": member.id})),
            Change::Promote(member) => ("promote", json!({"ID": member.id})),
            Change::Add(url) => ("add", json!({"peerURLs": [url], "isLearner": true})),
        };
        let stays = members.iter().find(|it| it.is_healthy && !self.retired.contains(&it.name));
        // etcd refuses to promote a learner that is behind. The next step tries again.
        if let Some(url) = stays.and_then(|it| it.client_urls.first()) {
            call(http, url, verb, body).await;
        }
        members
    }

    async fn list(&self, http: &Client) -> Vec<Member> {
        for url in &self.etcd.endpoints {
            if let Some(answer) = call(http, url, "list", json!({"linearizable": true})).await {
                let listed = Vec::<Member>::deserialize(&answer["members"]).unwrap_or_default();
                return futures::future::join_all(listed.into_iter().map(|it| with_health(http, it))).await;
            }
        }
        Vec::new()
    }

    fn next<'a>(&'a self, members: &'a [Member]) -> Option<Change<'a>> {
        let is_wanted = |member: &Member| self.wanted.iter().any(|(_, url)| member.peer_urls.contains(url));
        let can_go = |member: &Member| {
            let others = || members.iter().filter(|it| !it.is_learner && it.id != member.id);
            2 * others().filter(|it| it.is_healthy).count() > others().count()
        };
        let is_surplus = |it: &&Member| self.retired.contains(&it.name) || (it.is_learner && !is_wanted(it));
        if let Some(member) = members.iter().find(is_surplus) {
            return can_go(member).then_some(Change::Remove(member));
        }
        if let Some(learner) = members.iter().find(|it| it.is_learner) {
            return self.wanted.iter().any(|(name, _)| *name == learner.name).then_some(Change::Promote(learner));
        }
        let absent = self.wanted.iter().find(|(_, url)| members.iter().all(|it| !it.peer_urls.contains(url)));
        absent.filter(|_| !members.is_empty()).map(|(_, url)| Change::Add(url))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A member is its name, its address, and `+` if healthy, `-` if not or `?` if a learner.
    fn next(members: &str, wanted: &str, retired: &str) -> String {
        let member = |text: &str| Member {
            id: text.into(),
            name: text[..1].replace('_', ""),
            peer_urls: vec![text[1..2].into()],
            is_learner: text.ends_with('?'),
            is_healthy: text.ends_with('+'),
            ..Member::default()
        };
        let membership = Membership {
            etcd: Etcd { endpoints: Vec::new(), ca: "".into(), certificate: "".into(), key: "".into() },
            wanted: wanted.split(' ').map(|it| (it[..1].into(), it[1..].into())).collect(),
            retired: retired.chars().map(String::from).collect(),
        };
        match membership.next(&Vec::from_iter(members.split_whitespace().map(member))) {
            Some(Change::Remove(it)) => format!("remove {}", it.id),
            Some(Change::Promote(it)) => format!("promote {}", it.name),
            Some(Change::Add(url)) => format!("add {url}"),
            None => "nothing".into(),
        }
    }

    #[test]
    fn a_member_is_removed_and_its_successor_learns_before_it_votes() {
        let states = ["a0+ b1+ c2-", "a0+ b1+", "a0+ b1+ _2?", "a0+ b1+ d2?", "a0+ b1+ d2+"];
        let expected = ["remove c2-", "add 2", "nothing", "promote d", "nothing"];
        assert_eq!(states.map(|it| next(it, "a0 b1 d2", "c")), expected);
    }

    #[test]
    fn neither_quorum_nor_a_voter_that_is_not_retired_is_given_up() {
        assert_eq!(next("a0+ b1- c2+", "a0 b1 d2", "c"), "nothing");
        assert_eq!(next("x0+ y1+ z2+ w3+", "a0 b1 c2", "d"), "nothing");
        assert_eq!(next("", "a0 b1 c2", ""), "nothing");
        assert_eq!(next("a0+ b1+ c2+ _3?", "a0 b1 c2", ""), "remove _3?");
    }
}
