//! Each kind's controller, on the simulated cloud and API server.

mod addons;
mod blueprint;
mod cleanup;
mod cloud_provider;
mod cluster;
mod deletion;
mod encryption;
mod etcd;
mod fallback;
mod hibernation;
mod machine;
mod machine_template;
mod maintenance;
mod managed;
mod manager;
mod objects;
mod openstack_server;
mod outages;
mod ownership;
mod pools;
mod random;
mod region;
mod remediation;
mod sites;
mod upgrade;
