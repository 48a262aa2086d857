//! The conversion, mutation and validation webhooks. The decisions are made in `capo_api` and by each kind.

use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use axum::{Json, Router};
use capo_api::admission::Review;
use capo_api::convert::convert;
use capo_runtime::Validate;
use capo_runtime::replace::keep_own_fields;
use kube::Client;
use kube::api::{ApiResource, DynamicObject};
use kube::core::Status;
use kube::core::admission::{AdmissionRequest, AdmissionResponse, AdmissionReview};
use kube::core::conversion::{ConversionRequest, ConversionResponse, ConversionReview};
use serde_json::{Value, json};

/// The API server sends a whole page of a list in one conversion.
const CONVERSION_LIMIT: usize = 256 << 20;
const VALIDATION_LIMIT: usize = 8 << 20;

/// Validation has CAPO's paths, so that its webhook configuration works during a takeover.
pub fn routes(validators: &[(ApiResource, Validate)], client: Client) -> Router {
    let mut routes = Router::new().route("/convert", post(conversion)).layer(DefaultBodyLimit::max(CONVERSION_LIMIT));
    routes = routes.route("/mutate", post(mutation).layer(DefaultBodyLimit::max(VALIDATION_LIMIT)));
    let protect = async move |Json(review)| Json(protection(review, client).await.into_review());
    routes = routes.route("/protect", post(protect).layer(DefaultBodyLimit::max(VALIDATION_LIMIT)));
    for &(ApiResource { ref group, ref version, ref kind, .. }, validate) in validators {
        let path = format!("/validate-{}-{version}-{}", group.replace('.', "-"), kind.to_lowercase());
        let answer = async move |Json(review)| Json(validation(review, validate).into_review());
        routes = routes.route(&path, post(answer).layer(DefaultBodyLimit::max(VALIDATION_LIMIT)));
    }
    routes
}

async fn conversion(Json(review): Json<ConversionReview>) -> Json<ConversionReview> {
    let failure = |message: &str| Status::failure(message, "ConversionFailed");
    let mut request = match ConversionRequest::from_review(review) {
        Ok(request) => request,
        Err(error) => return Json(ConversionResponse::invalid(failure(&error.to_string())).into_review()),
    };
    let converted = std::mem::take(&mut request.objects).into_iter().map(|mut object| {
        // They are most of an object, and the API server puts its own back.
        object.get_mut("metadata").and_then(Value::as_object_mut).and_then(|meta| meta.remove("managedFields"));
        convert(object, &request.desired_api_version)
    });
    let (converted, response) = (converted.collect::<Result<Vec<_>, _>>(), ConversionResponse::for_request(request));
    Json(match converted {
        Ok(objects) => response.success(objects).into_review(),
        Err(message) => response.failure(failure(&message)).into_review(),
    })
}

async fn mutation(Json(review): Json<AdmissionReview<DynamicObject>>) -> Json<AdmissionReview<DynamicObject>> {
    let mutate = |request: AdmissionRequest<DynamicObject>| {
        let (sent, mut kept) = (json!(request.object), json!(request.object));
        keep_own_fields(&json!(request.old_object), &mut kept);
        AdmissionResponse::from(&request)
            .with_patch(json_patch::diff(&sent, &kept))
            .unwrap_or_else(AdmissionResponse::invalid)
    };
    Json(review.try_into().map_or_else(AdmissionResponse::invalid, mutate).into_review())
}

async fn protection(review: AdmissionReview<DynamicObject>, client: Client) -> AdmissionResponse {
    let request: AdmissionRequest<DynamicObject> = match review.try_into() {
        Ok(request) => request,
        Err(error) => return AdmissionResponse::invalid(error),
    };
    let response = AdmissionResponse::from(&request);
    let Some(object) = &request.old_object else { return response };
    match capo_kinds::blueprint::deletion_refusal(client, &request.kind.kind, object).await {
        Some(refusal) => response.deny(refusal),
        None => response,
    }
}

fn validation(review: AdmissionReview<DynamicObject>, validate: Validate) -> AdmissionResponse {
    let request: AdmissionRequest<DynamicObject> = match review.try_into() {
        Ok(request) => request,
        Err(error) => return AdmissionResponse::invalid(error),
    };
    let (object, before) = (json!(request.object), request.old_object.as_ref().map(|it| json!(it)));
    let mut response = AdmissionResponse::from(&request);
    match validate(&Review {
        kind: &request.kind.kind,
        object: &object,
        before: before.as_ref(),
        dry_run: request.dry_run,
    }) {
        Ok(warnings) => response.warnings = Some(warnings.lines()),
        Err(refused) => {
            (response.allowed, response.result) =
                (false, Status::failure(&refused.to_string(), "Invalid").with_code(422))
        }
    }
    response
}
