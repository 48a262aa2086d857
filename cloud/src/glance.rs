//! Images.

use serde::Deserialize;

use crate::catalog::Service;
use crate::request::Collection;

pub const IMAGES: Collection = Collection::new(Service::Image, "images", "image", "images");

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Image {
    pub id: String,
    pub name: Option<String>,
    pub status: String,
    pub os_type: Option<String>,
    pub architecture: Option<String>,
    /// Set where the image is emulated, and then it is what the guest sees.
    pub hw_architecture: Option<String>,
}

/// A value for the `name` filter. Glance reads whatever comes before the first colon as an operator.
pub fn literal(text: &str) -> String {
    if text.contains(':') { format!("eq:{text}") } else { text.into() }
}
