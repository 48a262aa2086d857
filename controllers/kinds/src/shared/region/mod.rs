//! What a region does for its clusters, and for its own catalogue.

mod domain;
mod leftovers;
mod project;
mod settings;

pub use self::project::{Account, ManagedProject, is_on_record};
pub use self::settings::{require_signed, settings};
