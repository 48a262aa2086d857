//! What the webhook refuses of a blueprint.

use capo_api::admission::Review;
use capo_api::blueprint::BlueprintSpec;
use capo_api::finding::Findings;
use capo_render::blueprint::{Facts, render};
use serde::Deserialize;
use serde_json::Value;

/// Its patches can only be checked by rendering it.
pub fn validate(review: &Review<'_>) -> Result<Findings, Findings> {
    let (mut warnings, object) = (review.decide()?, review.object);
    let is_edit = review.before.is_none_or(|before| before["spec"] != object["spec"]);
    let rendered = |object: &Value| {
        let (name, spec) = (object["metadata"]["name"].as_str(), BlueprintSpec::deserialize(&object["spec"]).ok()?);
        Some(render(name.unwrap_or_default(), &spec, &Facts::assumed(), None))
    };
    if let Some(now) = is_edit.then(|| rendered(object)).flatten() {
        // A mistake that is stored already must not stand in the way of another edit.
        let known = review.before.and_then(rendered).and_then(Result::ok).map(|it| it.mistakes.0).unwrap_or_default();
        let (old, new) =
            now?.mistakes.0.into_iter().partition(|it| known.iter().any(|other| other.problem == it.problem));
        Findings(new).into_result()?;
        Findings(old).0.into_iter().for_each(|it| warnings.warn(it.field, it.problem));
    }
    Ok(warnings)
}
