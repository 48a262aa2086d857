use std::time::Duration;

use axum_server::tls_rustls::RustlsConfig;
use capo_cloud::glance::IMAGES;
use capo_cloud::neutron::NETWORKS;
use capo_cloud::nova::SERVERS;
use capo_cloud::octavia::LOAD_BALANCERS;
use capo_cloud::{Cause, Error, Project, Request};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::mock::*;

async fn failure(project: &Project, request: Request) -> Error {
    project.client.send(&request).await.err().unwrap()
}

#[tokio::test]
async fn requests_name_us_and_keep_text_as_text() {
    let mock = Mock::start(|_| reply(200, json!({"networks": [], "version": {"version": "2.96"}}))).await;
    let project = mock.project().await;
    project.client.send(&SERVERS.get("../a?b#c")).await.unwrap();
    project.client.list::<Value>(&NETWORKS.list().filter("name", "a&b=c d")).await.unwrap();
    assert_eq!(project.compute_microversion().await.unwrap(), 96);
    assert_eq!(failure(&project, SERVERS.delete("..")).await.cause, Cause::NotFound);

    assert_eq!(mock.paths(), ["/nova/v2.1/p/servers/..%2Fa%3Fb%23c", "/v2.0/networks?name=a%26b%3Dc+d", "/nova/v2.1/"]);
    let headers = mock.calls.lock()[0].headers.clone();
    assert_eq!(headers["user-agent"], concat!("capo-rs/", env!("CARGO_PKG_VERSION")));
    assert_eq!(headers["openstack-api-version"], "compute 2.38");
}

#[tokio::test]
async fn fifty_calls_that_meet_a_401_share_one_new_login() {
    let mock =
        Mock::start(|call| reply(if call.headers["x-auth-token"] == "token-1" { 401 } else { 200 }, json!({}))).await;
    let (project, request) = (mock.project().await, SERVERS.get("a"));
    assert!(join_all((0..50).map(|_| project.client.send(&request))).await.iter().all(Result::is_ok));
    assert_eq!(mock.logins(), 2);
}

#[tokio::test]
async fn a_second_401_is_final() {
    let mock = Mock::start(|_| reply(401, json!({}))).await;
    assert_eq!(failure(&mock.project().await, SERVERS.get("a")).await.cause, Cause::Unauthorized);
    assert_eq!((mock.logins(), mock.paths().len()), (2, 2));
}

#[tokio::test]
async fn a_token_is_renewed_early_and_outlasts_a_failed_renewal() {
    let mock = Mock::start(|_| reply(200, json!({}))).await;
    let project = mock.project().await;
    let token_after = async |minutes: u64| {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(minutes * 60)).await;
        tokio::time::resume();
        project.client.send(&SERVERS.get("a")).await.unwrap();
        mock.calls.lock().last().unwrap().headers["x-auth-token"].clone()
    };
    assert_eq!(token_after(40).await, "token-1");
    assert_eq!(token_after(10).await, "token-2");
    mock.keystone.lock().status = 503;
    assert_eq!(token_after(50).await, "token-2");
    assert_eq!(mock.logins(), 3);
}

#[tokio::test]
async fn a_refused_login_is_shared_hides_the_password_and_is_never_a_missing_resource() {
    let mock = Mock::start(|_| None).await;
    mock.keystone.lock().status = 404;
    let (clouds, credentials) = (clouds(), mock.credentials("hunter2", "", ""));
    for result in join_all((0..20).map(|_| clouds.connect(&credentials))).await {
        let error = result.err().unwrap();
        assert_eq!(error.cause, Cause::Unauthorized);
        assert_eq!(error.to_string(), "Keystone login failed: [hidden] is not right (HTTP 404)");
    }
    assert_eq!(mock.logins(), 1);
}

#[tokio::test]
async fn reads_are_retried_on_5xx_and_writes_are_not() {
    let mock = Mock::start(|_| reply(503, json!({"NeutronError": {"message": "busy"}}))).await;
    let project = mock.project().await;
    assert_eq!(failure(&project, NETWORKS.get("a")).await.to_string(), "busy (HTTP 503, request id req-1)");
    assert!(failure(&project, NETWORKS.create(json!({}))).await.may_have_happened());
    assert_eq!(
        mock.calls.lock().iter().map(|call| call.method.as_str()).collect::<Vec<_>>(),
        ["GET", "GET", "GET", "POST"]
    );
}

#[tokio::test]
async fn a_429_is_retried_when_short_and_holds_back_the_project_when_long() {
    let mut pauses = ["0", "120"].into_iter();
    let mock = Mock::start(move |_| reply_with(429, ("retry-after", pauses.next()?), json!({}))).await;
    let clouds = clouds();
    let first = clouds.connect(&mock.credentials("one", "", "")).await.unwrap();
    let second = clouds.connect(&mock.credentials("two", "", "")).await.unwrap();
    let error = failure(&first, NETWORKS.create(json!({}))).await;
    assert_eq!((error.cause, error.may_have_happened()), (Cause::Throttled(Duration::from_secs(120)), false));
    assert!(matches!(failure(&second, SERVERS.get("a")).await.cause, Cause::Throttled(_)));
    assert_eq!(mock.paths().len(), 2);
}

#[tokio::test]
async fn a_silent_cloud_times_out() {
    let mock = Mock::start(|_| None).await;
    let project = clouds_with_timeout(Duration::from_secs(2)).connect(&mock.credentials("x", "", "")).await.unwrap();
    let error = failure(&project, NETWORKS.create(json!({}))).await;
    assert!(error.may_have_happened() && error.message.ends_with("timed out"), "{error}");
}

#[tokio::test]
async fn redirects_are_not_followed_and_echoed_user_data_is_hidden() {
    let mock = Mock::start(|call| match call.method.as_str() {
        "GET" => reply_with(302, ("location", "/elsewhere"), json!({})),
        _ => reply(400, json!({"badRequest": {"message": "Invalid input. Value: c2VjcmV0."}})),
    })
    .await;
    let project = mock.project().await;
    assert!(failure(&project, SERVERS.get("a")).await.message.contains("redirect"));
    let error = failure(&project, SERVERS.create(json!({"user_data": "c2VjcmV0"}))).await;
    assert_eq!((error.message.as_str(), mock.paths().len()), ("Invalid input. Value: [hidden].", 2));
}

#[tokio::test]
async fn a_missing_service_fails_only_its_own_calls() {
    let mock = Mock::start(|_| None).await;
    let error = failure(&mock.project().await, LOAD_BALANCERS.get("a")).await;
    assert!(
        error.cause == Cause::Unsupported && error.message.contains("no public endpoint for load-balancer"),
        "{error}"
    );
}

#[tokio::test]
async fn an_unreachable_interface_gives_way_but_an_endpoint_type_does_not() {
    let mock = Mock::start(|_| reply(200, json!({}))).await;
    let preferred = clouds().connect(&mock.credentials("x", "interface: internal", "")).await.unwrap();
    preferred.client.send(&SERVERS.get("a")).await.unwrap();
    let binding = clouds().connect(&mock.credentials("x", "endpoint_type: internal", "")).await.unwrap();
    assert_eq!(failure(&binding, SERVERS.get("a")).await.cause, Cause::Unreachable);
}

#[tokio::test]
async fn only_the_query_of_a_next_link_is_used() {
    let mock = Mock::start(|call| {
        let link = |href| json!([{"rel": "previous", "href": "?marker=0"}, {"rel": "next", "href": href}]);
        let body = match call.path.as_str() {
            "/v2.0/networks?name=n" => {
                json!({"networks": [1], "networks_links": link("http://127.0.0.1:1/x?limit=None&marker=1")})
            }
            "/glance/v2/images" => json!({"images": [1], "next": "/v2/images?marker=1"}),
            "/v2.0/networks?name=n&marker=1" | "/glance/v2/images?marker=1" => json!({"networks": [2], "images": [2]}),
            _ => json!({"servers": [1], "servers_links": link("?marker=again")}),
        };
        reply(200, body)
    })
    .await;
    let client = mock.project().await.client;
    assert_eq!(client.list::<u8>(&NETWORKS.list().filter("name", "n")).await.unwrap(), [1, 2]);
    assert_eq!(client.list::<u8>(&IMAGES.list()).await.unwrap(), [1, 2]);
    assert!(client.list::<u8>(&SERVERS.list()).await.unwrap_err().message.contains("pages repeat"));
}

#[tokio::test]
async fn a_private_ca_is_trusted_only_when_the_secret_has_it() {
    let [ours, another] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let tls = RustlsConfig::from_pem(ours.cert.pem().into(), ours.signing_key.serialize_pem().into()).await.unwrap();
    let mock = Mock::serve(Some(tls), |_| None).await;
    let clouds = clouds();
    let connect = async |rest, cacert: &str| clouds.connect(&mock.credentials("x", rest, cacert)).await.map(drop);
    connect("", &ours.cert.pem()).await.unwrap();
    connect("verify: false", "").await.unwrap();
    assert!(connect("", "").await.unwrap_err().message.contains("certificate"));
    assert!(connect("", &another.cert.pem()).await.unwrap_err().message.contains("certificate"));
}

#[tokio::test]
async fn a_list_that_never_ends_is_given_up() {
    for (padding, cause) in [(0, "do not end"), (8 << 20, "it is over 128 MiB")] {
        let (mut page, padding) = (0, " ".repeat(padding));
        let mock = Mock::start(move |_| {
            page += 1;
            let body = json!({"networks": [{}], "next": format!("?marker={page}")}).to_string() + &padding;
            Some(axum::http::Response::new(body.into()))
        })
        .await;
        let error = mock.project().await.client.list::<Value>(&NETWORKS.list()).await.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn octavia_s_description_of_a_bad_query_is_kept() {
    let mock = Mock::start(|_| {
        reply(
            400,
            json!({"code": 400, "title": "Bad Request", "description": "Supplied pagination limit is not valid."}),
        )
    })
    .await;
    let error = mock.project().await.client.list::<u8>(&NETWORKS.list()).await.unwrap_err();
    assert!(error.message.contains("pagination limit"), "{error}");
}

#[tokio::test]
async fn an_interface_that_could_not_be_reached_is_tried_again_later() {
    let mock = Mock::start(|_| reply(200, json!({}))).await;
    let client = clouds().connect(&mock.credentials("x", "interface: internal", "")).await.unwrap().client;
    let logins = async || client.send(&SERVERS.get("a")).await.map(|_| mock.logins()).unwrap();
    assert_eq!((logins().await, logins().await), (2, 2));
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(601)).await;
    tokio::time::resume();
    assert_eq!(logins().await, 4);
}

#[tokio::test]
async fn a_limit_that_nova_reports_as_zero_is_unknown() {
    let mock =
        Mock::start(|_| reply(200, json!({"limits": {"absolute": {"maxTotalCores": 0, "maxTotalInstances": 3}}})))
            .await;
    let quotas = capo_cloud::quota::read(&mock.project().await, capo_cloud::Service::Compute).await.unwrap();
    assert!(quotas.keys().eq(["instances"]), "{quotas:?}");
}
