//! A pool's leases as its record holds them, in about nine bytes each.
//!
//! The text is a list in the order of the addresses. An entry is the distance from the address before it, which is left
//! out if it is 1, and then a digest of the claim's name.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};

use base64::prelude::*;
use capo_api::annotation::RECORD;
use capo_api::condition::Reason;
use capo_runtime::{NotReady, Record, Step};
use ring::digest::{SHA256, digest};

/// Kubernetes allows an object 256 KiB of annotations.
pub const LIMIT: usize = 20_000;

/// Stands for a claim's name.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Holder([u8; 6]);

const HOLDER_LENGTH: usize = 8;

impl Holder {
    pub fn of(claim: &str) -> Self {
        let whole = digest(&SHA256, claim.as_bytes());
        Self(std::array::from_fn(|index| whole.as_ref()[index]))
    }

    pub fn text(self) -> String {
        BASE64_URL_SAFE.encode(self.0)
    }
}

pub type Table = BTreeMap<IpAddr, Holder>;

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn pack(table: &Table) -> String {
    let mut last = 0;
    let entries = table.iter().map(|(address, holder)| {
        match number(*address).wrapping_sub(std::mem::replace(&mut last, number(*address))) {
            1 => holder.text(),
            distance => format!("{distance}{}", holder.text()),
        }
    });
    Vec::from_iter(entries).join(",")
}

fn unpack(text: &str) -> Option<Table> {
    let mut last = 0u128;
    let entry = |entry: &str| {
        let (distance, holder) = entry.split_at_checked(entry.len().checked_sub(HOLDER_LENGTH)?)?;
        last = last.wrapping_add(if distance.is_empty() { 1 } else { distance.parse().ok()? });
        Some((Ipv6Addr::from_bits(last).to_canonical(), Holder(BASE64_URL_SAFE.decode(holder).ok()?.try_into().ok()?)))
    };
    text.split_terminator(',').map(entry).collect()
}

/// An earlier release wrote an entry `lease/<address>` for each. After a rollback those are the newer ones.
pub fn read(record: &Record) -> Step<Table> {
    let unreadable = || {
        let message = format!(
            "annotation {RECORD} has leases that cannot be read; remove it, and it is rebuilt from the IPAddresses"
        );
        NotReady::needs_user(Reason::InvalidSpec, message)
    };
    let mut table = unpack(&record.field("leases", "packed").get().unwrap_or_default()).ok_or_else(unreadable)?;
    table.extend(
        record.map::<IpAddr, String>("lease").all().iter().map(|(address, claim)| (*address, Holder::of(claim))),
    );
    Ok(table)
}

pub fn write(record: &Record, table: &Table) {
    record.forget("lease/");
    let field = record.field("leases", "packed");
    if table.is_empty() { field.clear() } else { field.set(&pack(table)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_is_fixed() {
        let table = Table::from(
            [("10.0.0.2", "a"), ("10.0.0.3", "b"), ("10.0.0.9", "c")]
                .map(|(address, claim)| (address.parse().unwrap(), Holder::of(claim))),
        );
        assert_eq!(pack(&table), "281470849515522ypeBEsob,PiPoFgA5,6Ln0sA6lQ");
    }

    #[test]
    fn any_table_is_read_back_whole_and_no_text_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200 {
            let mut address = || match random.u8(..3) {
                0 => IpAddr::from(random.u32(..).to_be_bytes()),
                1 => IpAddr::from(random.u32(..8).to_be_bytes()),
                _ => IpAddr::from(random.u128(..).to_be_bytes()),
            };
            let table = Table::from_iter((0..round % 20).map(|index| (address(), Holder::of(&index.to_string()))));
            let mut text = pack(&table);
            assert_eq!(unpack(&text), Some(table));
            text.insert(random.usize(..=text.len()), random.char(..));
            unpack(&text);
        }
    }

    #[test]
    fn a_full_pool_with_a_gap_after_each_address_leaves_room_for_other_annotations() {
        let lease =
            |index: u32| (IpAddr::from((0x0a00_0000 + 2 * index).to_be_bytes()), Holder::of(&index.to_string()));
        assert!(pack(&(0..LIMIT as u32).map(lease).collect()).len() < 200 * 1024);
    }
}
