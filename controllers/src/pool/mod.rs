//! The controllers of the two kinds of address pool, as Cluster API IPAM providers.

mod fixed;
mod floating;
mod ledger;
