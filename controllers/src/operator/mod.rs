//! What the command line does. It runs the controllers' own code, with Kubernetes only read.

mod check;
mod dns_servers;
mod inventory;
pub mod manifests;
mod new;
mod orphans;
mod plan;
mod render;
mod rollouts;
mod session;
mod status;

use anyhow::Result;
use capo_api::region::{Catalogue, Settings};

pub use self::check::{Finding, check};
pub use self::new::{Choices, Topology, new};
pub use self::orphans::{Orphan, delete_orphans, orphans};
pub use self::plan::{Plan, plan, terraform};
pub use self::session::{Access, Session};
pub use self::status::{Node, status};
pub use crate::reconcile::Planned;

pub async fn catalogue(session: &Session) -> Result<Catalogue> {
    Ok(crate::region::catalogue::read(&session.project().await?, &Settings::default()).await?)
}
