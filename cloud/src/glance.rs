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
}

/// A value for the `name` or `id` filter. Glance reads `in:` as an operator, so such text is wrapped in one.
pub fn literal(text: &str) -> String {
    match text.contains(':') {
        true => format!("in:\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        false => text.into(),
    }
}
