//! What the webhook refuses of a blueprint.

use capo_api::admission::Review;
use capo_api::blueprint::BlueprintSpec;
use capo_api::finding::Findings;
use capo_render::blueprint::{Facts, render};
use serde::Deserialize;

/// Its patches can only be checked by rendering it.
pub fn validate(review: &Review<'_>) -> Result<Findings, Findings> {
    let (warnings, object) = (review.decide()?, review.object);
    let is_edit = review.before.is_none_or(|before| before["spec"] != object["spec"]);
    if let Some(spec) = BlueprintSpec::deserialize(&object["spec"]).ok().filter(|_| is_edit) {
        render(object["metadata"]["name"].as_str().unwrap_or_default(), &spec, &Facts::assumed(), None)?;
    }
    Ok(warnings)
}
