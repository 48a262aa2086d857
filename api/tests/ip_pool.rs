//! An OpenStackIPPool's addresses.

use std::collections::BTreeSet;
use std::net::IpAddr;

use capo_api::ip_pool::{Addresses, IpPoolSpec};
use serde_json::{Value, json};

fn range(start: &str, end: &str, subnet: &str) -> Value {
    json!({"start": start, "end": end, "subnet": subnet})
}

fn pool(ranges: &[Value], exclusions: &[&str]) -> Result<Addresses, String> {
    let spec: IpPoolSpec = serde_json::from_value(json!({"ranges": ranges, "exclusions": exclusions})).unwrap();
    spec.addresses().map_err(|findings| findings.to_string())
}

fn drain(addresses: &Addresses) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let total = addresses.free(&taken);
    while let Some(address) = addresses.first_free(&taken, None) {
        taken.insert(address);
        assert_eq!(addresses.free(&taken), total - taken.len() as i64);
    }
    assert_eq!(addresses.free(&taken), 0);
    taken.iter().map(IpAddr::to_string).collect()
}

#[test]
fn gateways_exclusions_and_a_subnet_s_own_addresses_are_skipped() {
    let mut first = range("10.0.0.0", "10.0.0.15", "10.0.0.0/28");
    first["gateway"] = "10.0.0.1".into();
    let addresses = pool(&[first], &["10.0.0.3", "10.0.0.4/30", "10.0.0.9 - 10.0.0.13"]).unwrap();
    assert_eq!(drain(&addresses), ["10.0.0.2", "10.0.0.8", "10.0.0.14"]);
    assert_eq!(drain(&pool(&[range("fd00::", "fd00::2", "fd00::/64")], &[]).unwrap()), ["fd00::1", "fd00::2"]);
}

#[test]
fn the_whole_of_ipv6_is_counted_without_overflow() {
    let addresses = pool(&[range("::", &["ffff"; 8].join(":"), "::/0")], &[]).unwrap();
    assert_eq!(addresses.free(&BTreeSet::new()), (1 << 53) - 1);
    assert_eq!(addresses.first_free(&BTreeSet::new(), None).unwrap().to_string(), "::1");
}

#[test]
fn mistakes_name_their_field() {
    let good = range("10.0.0.5", "10.0.0.9", "10.0.0.0/24");
    for (ranges, exclusion, message) in [
        (vec![range("10.0.0.9", "10.0.0.5", "10.0.0.0/24")], "10.0.0.1", "spec.ranges[0]: ends before it starts"),
        (vec![range("10.0.0.9", "10.0.1.5", "10.0.0.0/24")], "10.0.0.1", "spec.ranges[0].end: 10.0.1.5 is outside"),
        (vec![range("a", "10.0.0.5", "10.0.0.0/24")], "10.0.0.1", "spec.ranges[0].start: \"a\" is not"),
        (vec![range("10.0.0.1", "10.0.0.5", "10.0.0.0")], "10.0.0.1", "spec.ranges[0].subnet:"),
        (vec![good.clone(), range("10.0.0.9", "10.0.0.20", "10.0.0.0/24")], "10.0.0.1", "spec.ranges[1]: overlaps"),
        (vec![good.clone(), range("fd00::1", "fd00::2", "fd00::/64")], "10.0.0.1", "spec.ranges[1]: is of another"),
        (vec![good.clone()], "fd00::1", "spec.exclusions[0]:"),
        (vec![good], "10.0.0.9-10.0.0.1", "spec.exclusions[0]:"),
    ] {
        let error = pool(&ranges, &[exclusion]).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn random_pools_hand_out_exactly_their_addresses() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let mut span = || [random.u8(..40), random.u8(..40)];
        let [outer, a, b] = [span(), span(), span()].map(|[a, b]| (a.min(b), a.max(b)));
        let text = |last: u8| format!("10.0.0.{last}");
        let exclusions = [a, b].map(|(first, last)| format!("{}-{}", text(first), text(last)));
        let ranges = [range(&text(outer.0), &text(outer.1), "10.0.0.0/24")];
        let expected = (outer.0.max(1)..=outer.1).filter(|it| !(a.0..=a.1).contains(it) && !(b.0..=b.1).contains(it));
        assert_eq!(
            drain(&pool(&ranges, &[&exclusions[0], &exclusions[1]]).unwrap()),
            expected.map(text).collect::<Vec<_>>()
        );
    }
}
