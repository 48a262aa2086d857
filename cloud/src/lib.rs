//! The OpenStack client of capo-rs.
//!
//! [`Clouds`] turns [`Credentials`] into a [`Project`]. Everyone who uses one project shares its request budget, its
//! cached lookups and its [`Table`]s of resources. A [`Request`] is plain data; [`Client::send`] is the only way out.

mod action;
mod allow_list;
mod budget;
mod catalog;
pub mod cinder;
mod client;
mod clouds;
mod clouds_yaml;
mod credentials;
pub mod designate;
pub mod direct;
mod domain;
pub mod dry_run;
mod error;
mod error_body;
pub mod glance;
pub mod keystone;
mod link_local;
pub mod local;
mod login;
mod lookup;
mod metrics;
pub mod model;
pub mod neutron;
pub mod nova;
mod observer;
pub mod octavia;
mod paging;
mod poll;
mod project;
pub mod quota;
mod reply;
mod request;
mod resource;
mod table;
pub mod text;
mod tls;
mod transitions;
mod transport;

pub use action::{Action, ResourceKind, Verb};
pub use allow_list::Allowed;
pub use catalog::Service;
pub use client::Client;
pub use clouds::{Clouds, Settings};
pub use clouds_yaml::ConfigError;
pub use credentials::Credentials;
pub use domain::{DomainManager, Place};
pub use error::{Cause, Error, Result};
pub use link_local::require_routable;
pub use login::Rights;
pub use metrics::registered;
pub use observer::Watcher;
pub use project::Project;
pub use reply::Reply;
pub use request::{Collection, Query, Request};
pub use reqwest::Method;
pub use resource::{Metadata, Resource};
pub use secrecy::{ExposeSecret, SecretString};
pub use table::Table;
pub use tokio::time::Instant;
pub use transport::Network;
