//! Approves a kubelet's request for a serving certificate, if it names only what Nova has given its server.
//!
//! Kubernetes itself approves none, since it cannot know that.

use std::net::IpAddr;
use std::time::Duration;

use capo_api::OpenStackMachine;
use capo_runtime::{NotReady, Step, objects};
use k8s_openapi::api::certificates::v1::{CertificateSigningRequest, CertificateSigningRequestSpec};
use kube::api::{ListParams, Patch};
use kube::{Api, ResourceExt};
use serde_json::json;
use x509_parser::prelude::{FromDer, GeneralName, ParsedExtension, X509CertificationRequest, parse_x509_pem};

use super::scope::BlueprintScope;
use crate::shared::workload;

const SIGNER: &str = "kubernetes.io/kubelet-serving";
/// A kubelet serves no logs, and Cluster API sees no etcd member, until it has its certificate.
const LOOK_AGAIN: Duration = Duration::from_secs(5);
const YOUNG: Duration = Duration::from_secs(900);

pub async fn approve(scope: &BlueprintScope<'_>) -> Step {
    let BlueprintScope { object, reconcile, live, state, .. } = scope;
    object.spec.metrics_server().inspect(|_| state.signs_kubelets.set("true"));
    let joined = live.machines.iter().filter(|machine| machine.has_joined());
    if state.signs_kubelets.get().is_none() || joined.clone().next().is_none() {
        return Ok(());
    }
    let mut ages = joined.clone().filter_map(|it| Some(reconcile.now().duration_since(it.creation_timestamp()?.0)));
    reconcile.requeue_after(if ages.any(|age| age.unsigned_abs() < YOUNG) { LOOK_AGAIN } else { YOUNG });
    let api = Api::<CertificateSigningRequest>::all(workload::client(reconcile, &scope.name).await?);
    let fail = |attempt: &str, error| workload::locate(NotReady::kubernetes(attempt, &error));
    let listed = api.list(&ListParams::default().fields(&format!("spec.signerName={SIGNER}"))).await;
    for request in listed.map_err(|error| fail("list CertificateSigningRequests", error))? {
        let is_open = request.status.as_ref().and_then(|it| it.conditions.as_ref()).is_none_or(Vec::is_empty);
        let node = request.spec.username.as_deref().and_then(|user| user.strip_prefix("system:node:"));
        let machine =
            joined.clone().find(|it| it.status.as_ref().and_then(|it| Some(&*it.node_ref.as_ref()?.name)) == node);
        let Some(server) = machine.and_then(|it| live.server_of(it)).filter(|_| is_open) else { continue };
        let name = request.name_any();
        if let Err(cause) = check(&request.spec, server) {
            reconcile.warn_once(
                "CertificateNotApproved",
                format!("the kubelet of {} asks for a certificate that {cause}", server.name_any()),
            );
        } else if objects::is_name(&name) {
            let approved = json!({"type": "Approved", "status": "True", "reason": "AddressesMatch", "message": "approved by capo-rs"});
            // The UID keeps this from another request that has taken the name.
            let patch = json!({"metadata": {"uid": request.uid()}, "status": {"conditions": [approved]}});
            let patched = api.patch_approval(&name, &objects::patch_params(), &Patch::Merge(patch)).await;
            patched.map_err(|error| fail(&format!("approve {name}"), error))?;
        }
    }
    Ok(())
}

/// The signer checks the signature, the usages and the organization.
fn check(spec: &CertificateSigningRequestSpec, server: &OpenStackMachine) -> Result<(), String> {
    let unreadable = || "cannot be read".to_owned();
    let (_, block) = parse_x509_pem(&spec.request.0).map_err(|_| unreadable())?;
    let (_, request) = X509CertificationRequest::from_der(&block.contents).map_err(|_| unreadable())?;
    let subjects: Vec<_> =
        request.certification_request_info.subject.iter_common_name().map(|it| it.as_str().ok()).collect();
    // Go reads every such attribute, and this parser only the first.
    if spec.signer_name != SIGNER
        || subjects != [spec.username.as_deref()]
        || request.certification_request_info.attributes().len() != 1
    {
        return Err("is not its own".into());
    }
    let (own, addresses) = (server.name_any(), server.status.iter().flat_map(|status| &status.addresses));
    let has =
        |address: Option<IpAddr>| address.is_some() && addresses.clone().any(|it| it.address.parse().ok() == address);
    for extension in request.requested_extensions().ok_or_else(unreadable)? {
        let ParsedExtension::SubjectAlternativeName(names) = extension else {
            return Err("has more than names".into());
        };
        let is_own = |name: &&GeneralName<'_>| match name {
            GeneralName::DNSName(name) => name.split('.').next() == Some(&own) || **name == own,
            GeneralName::IPAddress(bytes) => has(<[u8; 4]>::try_from(*bytes)
                .map(IpAddr::from)
                .or(<[u8; 16]>::try_from(*bytes).map(IpAddr::from))
                .ok()),
            _ => false,
        };
        if let Some(other) = names.general_names.iter().find(|name| !is_own(name)) {
            return Err(format!("has {other}, which is not its server's"));
        }
    }
    Ok(())
}
