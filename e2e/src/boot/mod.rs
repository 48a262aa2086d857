//! The tests that `hack/test boot` runs, on servers that boot and a network that carries packets.

mod autoscaler;
mod cloud_provider;
mod cluster;
mod commands;
mod control_plane;
mod egress;
mod etcd;
mod existing_network;
mod fallback;
mod hibernation;
mod ipv6;
mod load_balancers;
mod machines;
mod no_cni;
mod outside;
mod production;
mod quick_start;
mod restore;
mod security_groups;
mod self_hosted;
mod upgrade;
