//! The checks of what a blueprint puts on its machines. Whatever is not sent in base64 is held to a plain form.

use super::kubelet;
use crate::blueprint::BlueprintSpec;
use crate::blueprint::node::Setup;
use crate::blueprint::pool::{Pool, label_route};
use crate::finding::Findings;
use crate::syntax::{is_host, is_image_name, is_label_key, is_label_value, is_object_name, is_owner, is_path, is_url};
use crate::{non_empty, pem};

pub fn shared(found: &mut Findings, spec: &BlueprintSpec) {
    setup(found, "spec", &spec.setup);
    spec.kubelet.iter().for_each(|shared| kubelet::fields(found, "spec.kubelet", shared));
    for (index, text) in spec.trusted_cas.iter().enumerate() {
        found.refuse(&format!("spec.trustedCAs[{index}]"), pem::certificates(text).err().map(String::from));
    }
    let is_named = spec.registry_credentials.as_ref().is_none_or(|it| is_object_name(&it.name));
    found.require(is_named, "spec.registryCredentials.name", "is not a Kubernetes name");
    found.each("spec.ntpServers", &spec.ntp_servers, is_host, "a host");
    let is_san = |text: &str| is_host(text.strip_prefix("*.").unwrap_or(text));
    found.each("spec.controlPlane.certificateSANs", &spec.control_plane.certificate_sans, is_san, "a host");
    if let Some(etcd) = &spec.external_etcd {
        found.each(
            "spec.externalEtcd.endpoints",
            &etcd.endpoints,
            |text| is_url(text) && text.starts_with("https"),
            "an HTTPS URL",
        );
    }
    for (field, image) in [
        ("spec.imageRepository", &spec.image_repository),
        ("spec.kubeVIPImage", &spec.kube_vip_image),
        ("spec.agentImage", &spec.agent_image),
        ("spec.etcd.image", &spec.etcd.as_ref().and_then(|it| it.image.clone())),
    ] {
        found.require(non_empty(image).is_none_or(is_image_name), field, "has letters, digits and - . _ / : @ only");
    }
    found.require(
        spec.kube_vip_image.is_none() || spec.infrastructure.has_virtual_ip(),
        "spec.kubeVIPImage",
        "needs infrastructure.apiServer.virtualIP",
    );
    for (index, mirror) in spec.registry_mirrors.iter().enumerate() {
        let (path, registry) = (format!("spec.registryMirrors[{index}]"), &mirror.registry);
        let host = registry
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(&**registry, |(host, _)| host);
        found.require(
            registry == "_default" || is_object_name(host),
            &format!("{path}.registry"),
            "is not a host in lower case, or _default",
        );
        found.require(is_url(&mirror.endpoint), &format!("{path}.endpoint"), "is not an http or https URL");
    }
    if let Some(proxy) = &spec.proxy {
        found.require(
            non_empty(&proxy.http).or(non_empty(&proxy.https)).is_some(),
            "spec.proxy",
            "needs http or https",
        );
        proxy.check(found, "spec.proxy");
    }
    let names =
        spec.manifests.iter().enumerate().map(|(index, it)| (format!("spec.manifests[{index}].name"), &it.name));
    for (field, name) in names.chain(spec.channel.iter().map(|it| ("spec.channel.configMap".into(), &it.config_map))) {
        found.require(is_object_name(name), &field, "is not a Kubernetes name");
    }
}

pub fn pool(found: &mut Findings, path: &str, spec: &BlueprintSpec, pool: &Pool) {
    let field = format!("{}.kubelet", if pool.kubelet.is_some() { path } else { "spec" });
    pool.kubelet.iter().for_each(|own| kubelet::fields(found, &field, own));
    kubelet::together(found, &field, &spec.kubelet_of(pool));
    setup(found, path, &pool.setup);
    // It goes into the kubelet's flags as it is.
    let region = pool.machine.identity_ref.as_ref().and_then(|identity| non_empty(&identity.region));
    let is_plain = region.is_none_or(|name| name.chars().all(|c| c.is_alphanumeric() || "-._".contains(c)));
    found.require(is_plain, &format!("{path}.machine.identityRef.region"), "has letters, digits and - . _ only");
    for (key, value) in pool.labels.iter().flatten() {
        let field = format!("{path}.labels");
        found.require(
            is_label_key(key) && is_label_value(value),
            &field,
            format_args!("{key:?}: {value:?} is not a label"),
        );
        found.require(label_route(key).is_some(), &field, format_args!("{key:?} is reserved for Kubernetes itself"));
    }
    for (index, taint) in pool.taints.iter().flatten().enumerate() {
        let plain = is_label_key(&taint.key) && non_empty(&taint.value).is_none_or(is_label_value);
        found.require(plain, &format!("{path}.taints[{index}]"), "its key and value must have the form of a label's");
    }
}

fn setup(found: &mut Findings, path: &str, setup: &Setup) {
    for (index, file) in setup.files.iter().enumerate() {
        let path = format!("{path}.files[{index}]");
        found.require(
            is_path(&file.path),
            &format!("{path}.path"),
            "is not an absolute path of letters, digits and - . _ + @ =",
        );
        found.require(
            file.content.is_some() != file.base64_from_secret.is_some(),
            &path,
            "needs content or base64FromSecret, and not both",
        );
        found.require(non_empty(&file.owner).is_none_or(is_owner), &format!("{path}.owner"), "is not USER:GROUP");
        let is_mode =
            |text: &str| (3..=4).contains(&text.len()) && text.bytes().all(|digit| (b'0'..=b'7').contains(&digit));
        found.require(
            non_empty(&file.permissions).is_none_or(is_mode),
            &format!("{path}.permissions"),
            "is not octal, such as 0644",
        );
    }
}
