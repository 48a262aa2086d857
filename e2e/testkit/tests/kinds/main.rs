//! Each kind's controller, on the simulated cloud and API server.

mod blueprint;
mod cluster;
mod machine;
mod machine_template;
mod objects;
mod openstack_server;
mod pools;
mod region;
mod remediation;
