//! Security group rules, compared the way Neutron compares them: one duplicate would fail a whole bulk create.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use capo_api::syntax::prefix;
use capo_cloud::neutron::{RULES, Rule, SecurityGroup};
use capo_cloud::{Action, Method, ResourceKind, Verb};
use capo_runtime::{NotReady, Step};
use ipnet::IpNet;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::policy::unless_skipped;
use crate::scope::Scope;

/// Neutron's protocol names. It takes the name and the number for the same thing.
const PROTOCOLS: [(&str, u8); 26] = [
    ("hopopt", 0),
    ("icmp", 1),
    ("igmp", 2),
    ("ipip", 4),
    ("tcp", 6),
    ("egp", 8),
    ("udp", 17),
    ("dccp", 33),
    ("ipv6-encap", 41),
    ("ipv6-route", 43),
    ("ipv6-frag", 44),
    ("rsvp", 46),
    ("gre", 47),
    ("esp", 50),
    ("ah", 51),
    ("ipv6-icmp", 58),
    ("icmpv6", 58),
    ("ipv6-nonxt", 59),
    ("ipv6-opts", 60),
    ("ospf", 89),
    ("vrrp", 112),
    ("pgm", 113),
    ("sctp", 132),
    ("udplite", 136),
    ("ip", 0),
    ("ipv6", 41),
];

/// A rule to have. Its `id` is unused.
#[derive(Clone, Debug)]
pub struct WantedRule {
    pub rule: Rule,
    pub description: String,
}

/// What makes two rules the same.
#[derive(Debug, Eq, Ord, PartialEq, PartialOrd)]
struct Key<'a> {
    direction: &'a str,
    ethertype: &'a str,
    protocol: Option<String>,
    ports: (Option<i32>, Option<i32>),
    remote_groups: (Option<&'a str>, Option<&'a str>),
    remote_prefix: Option<IpNet>,
}

fn key(rule: &Rule) -> Key<'_> {
    let protocol = rule.protocol.as_deref().map(|text| {
        let text = text.to_lowercase();
        let named = PROTOCOLS.iter().find(|(name, _)| *name == text).map(|(_, number)| *number);
        match named.or_else(|| text.parse().ok()) {
            Some(1) if rule.ethertype == "IPv6" => "58".into(),
            Some(number) => number.to_string(),
            None => text,
        }
    });
    let ports = (rule.port_range_min, rule.port_range_max);
    Key {
        direction: &rule.direction,
        ethertype: &rule.ethertype,
        protocol,
        ports: if ports == (Some(1), Some(65535)) { (None, None) } else { ports },
        remote_groups: (rule.remote_group_id.as_deref(), rule.remote_address_group_id.as_deref()),
        remote_prefix: rule
            .remote_ip_prefix
            .as_deref()
            .and_then(prefix)
            .map(|net| net.trunc())
            .filter(|net| net.prefix_len() > 0),
    }
}

/// One bulk create for what is missing, then a delete for each other rule. In that order no traffic is cut meanwhile.
pub fn changes(seen: &SecurityGroup, wanted: &[WantedRule]) -> Vec<Action> {
    let wanted: BTreeMap<Key, &WantedRule> = wanted.iter().rev().map(|wanted| (key(&wanted.rule), wanted)).collect();
    let present: BTreeSet<Key> = seen.security_group_rules.iter().map(key).collect();
    let missing: Vec<Value> =
        wanted.iter().filter(|(key, _)| !present.contains(key)).map(|(_, wanted)| body(&seen.id, wanted)).collect();

    let mut actions = Vec::new();
    if !missing.is_empty() {
        let request = RULES.call(Method::POST, &[], "create").with_body(json!({RULES.plural: missing}));
        actions.push(Action::new(
            Verb::Create,
            ResourceKind::SecurityGroupRules,
            &format!("in {}", seen.name),
            request,
        ));
    }
    for rule in seen.security_group_rules.iter().filter(|rule| !wanted.contains_key(&key(rule))) {
        let name = format!("({rule}) in {}", seen.name);
        actions.push(Action::new(Verb::Delete, ResourceKind::SecurityGroupRule, &name, RULES.delete(&rule.id)));
    }
    actions
}

/// Makes the group's rules `wanted`.
pub async fn apply(scope: &Scope<'_>, seen: &Arc<SecurityGroup>, wanted: &[WantedRule]) -> Step {
    let (actions, table) = (changes(seen, wanted), scope.project.table::<SecurityGroup>());
    let [action @ Action { verb: Verb::Create, .. }] = &actions[..] else {
        return scope.update(seen.clone(), actions).await.map(drop);
    };
    // The usual case. Its reply has the new rules, which saves reading the group again.
    let Some(sent) = unless_skipped(scope.attempt(action).await)? else { return Ok(()) };
    table.invalidate(&seen.id);
    let reply = sent.map_err(|error| NotReady::action(action, &error))?;
    if let Some(added) = reply.and_then(|reply| Vec::<Rule>::deserialize(&reply.body[RULES.plural]).ok()) {
        let security_group_rules = [&seen.security_group_rules[..], &added].concat();
        table.store(SecurityGroup { common: seen.common.clone(), security_group_rules });
    }
    Ok(())
}

fn body(group_id: &str, WantedRule { rule, description }: &WantedRule) -> Value {
    json!({
        "security_group_id": group_id,
        "description": description.chars().take(255).collect::<String>(),
        "direction": rule.direction,
        "ethertype": rule.ethertype,
        "protocol": rule.protocol,
        "port_range_min": rule.port_range_min,
        "port_range_max": rule.port_range_max,
        "remote_group_id": rule.remote_group_id,
        "remote_ip_prefix": rule.remote_ip_prefix,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(protocol: &str, ports: Option<(i32, i32)>, remote: Option<&str>) -> Rule {
        Rule {
            id: protocol.into(),
            direction: "ingress".into(),
            ethertype: "IPv4".into(),
            protocol: Some(protocol.into()),
            port_range_min: ports.map(|ports| ports.0),
            port_range_max: ports.map(|ports| ports.1),
            remote_ip_prefix: remote.map(String::from),
            ..Rule::default()
        }
    }

    fn plan(present: &[Rule], wanted: &[Rule]) -> Vec<Action> {
        let seen = SecurityGroup { common: Default::default(), security_group_rules: present.to_vec() };
        let wanted: Vec<_> =
            wanted.iter().map(|rule| WantedRule { rule: rule.clone(), description: "d".into() }).collect();
        changes(&seen, &wanted)
    }

    #[test]
    fn spellings_of_one_rule_need_no_change() {
        for (stored, spelled) in [
            (rule("tcp", None, None), rule("6", Some((1, 65535)), Some("0.0.0.0/0"))),
            (rule("4", None, Some("10.0.0.1/32")), rule("IPIP", None, Some("10.0.0.1"))),
            (rule("udp", Some((53, 53)), Some("10.0.0.0/8")), rule("17", Some((53, 53)), Some("10.1.2.3/8"))),
        ] {
            assert_eq!(plan(&[stored], &[spelled]), []);
        }
    }

    #[test]
    fn missing_rules_go_in_one_create_before_any_delete() {
        let actions = plan(
            &[rule("gre", None, None)],
            &[rule("tcp", None, None), rule("6", None, None), rule("udp", None, None)],
        );
        assert_eq!(actions.iter().map(|action| action.verb).collect::<Vec<_>>(), [Verb::Create, Verb::Delete]);
        assert_eq!(actions[0].request.body.as_ref().unwrap()["security_group_rules"].as_array().unwrap().len(), 2);
        assert_eq!(actions[1].request.path, ["security-group-rules", "gre"]);
    }
}
