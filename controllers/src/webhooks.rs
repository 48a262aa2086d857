//! The conversion and validation webhooks. The decisions are made in `capo_api`.

use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use axum::{Json, Router};
use capo_api::admission::Review;
use capo_api::blueprint::BlueprintSpec;
use capo_api::convert::convert;
use capo_api::validate::Findings;
use capo_render::blueprint::{Facts, render};
use serde::Deserialize;
use serde_json::{Value, json};

/// The API server sends a whole page of a list in one conversion.
const BODY_LIMIT: usize = 256 << 20;

/// Validation has CAPO's paths, so that its webhook configuration works during a takeover.
pub fn routes() -> Router {
    let mut routes = Router::new().route("/convert", post(conversion)).layer(DefaultBodyLimit::max(BODY_LIMIT));
    let kinds = ["cluster", "clustertemplate", "machine", "machinetemplate"].map(|kind| ("v1beta2", kind));
    for (version, kind) in
        kinds.into_iter().chain(["server", "region", "ippool", "blueprint"].map(|kind| ("v1alpha1", kind)))
    {
        let path = format!("/validate-infrastructure-cluster-x-k8s-io-{version}-openstack{kind}");
        routes = routes.route(&path, post(validation).layer(DefaultBodyLimit::max(8 << 20)));
    }
    routes
}

fn answer(review: &Value, mut response: Value) -> Json<Value> {
    response["uid"] = review["request"]["uid"].clone();
    Json(json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}))
}

async fn conversion(Json(mut review): Json<Value>) -> Json<Value> {
    let objects =
        review.pointer_mut("/request/objects").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    let wanted = review["request"]["desiredAPIVersion"].as_str().unwrap_or_default();
    let converted = objects.into_iter().map(|mut object| {
        // They are most of an object, and the API server puts its own back.
        object.get_mut("metadata").and_then(Value::as_object_mut).and_then(|meta| meta.remove("managedFields"));
        convert(object, wanted)
    });
    let response = match converted.collect::<Result<Vec<_>, _>>() {
        Ok(objects) => json!({"result": {"status": "Success"}, "convertedObjects": objects}),
        Err(message) => json!({"result": {"status": "Failure", "message": message}}),
    };
    answer(&review, response)
}

/// The warnings, or why the request is refused.
pub fn decide(review: &Review<'_>) -> Result<Vec<String>, Findings> {
    review.decide().and_then(|warnings| try_patches(review).map(|()| warnings))
}

/// A blueprint's patches can only be checked by rendering it.
fn try_patches(review: &Review<'_>) -> Result<(), Findings> {
    let (object, is_edit) = (review.object, review.before.is_none_or(|before| before["spec"] != review.object["spec"]));
    match BlueprintSpec::deserialize(&object["spec"]).ok().filter(|_| review.kind == "OpenStackBlueprint" && is_edit) {
        Some(spec) => {
            render(object["metadata"]["name"].as_str().unwrap_or_default(), &spec, &Facts::assumed(), None).map(drop)
        }
        None => Ok(()),
    }
}

async fn validation(Json(review): Json<Value>) -> Json<Value> {
    let request = &review["request"];
    let decision = Review {
        kind: request["kind"]["kind"].as_str().unwrap_or_default(),
        object: &request["object"],
        before: Some(&request["oldObject"]).filter(|object| object.is_object()),
        dry_run: request["dryRun"] == true,
    };
    let response = match decide(&decision) {
        Ok(warnings) => json!({"allowed": true, "warnings": warnings}),
        Err(findings) => {
            json!({"allowed": false, "status": {"code": 422, "reason": "Invalid", "message": findings.to_string()}})
        }
    };
    answer(&review, response)
}
