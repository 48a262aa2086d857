//! The checks of a blueprint's add-ons.

use std::collections::BTreeSet;

use crate::blueprint::addons::{Chart, CniAddon};
use crate::blueprint::{BlueprintSpec, Cni};
use crate::finding::Findings;
use crate::non_empty;
use crate::schema::Free;
use crate::syntax::{is_image_name, is_label, is_object_name, is_url};

pub fn check(found: &mut Findings, name: &str, spec: &BlueprintSpec) {
    spec.cni_addon().inspect(|addon| cni(found, spec, addon));
    for (field, image) in [
        ("cni.imageRepository", spec.cni_addon().map(|it| &it.image_repository)),
        ("metricsServer.image", spec.metrics_server().map(|it| &it.image)),
        ("autoscaler.image", spec.autoscaler().map(|it| &it.image)),
    ] {
        let is_plain = image.and_then(non_empty).is_none_or(is_image_name);
        found.require(is_plain, &format!("spec.addons.{field}"), "has letters, digits and - . _ / : @ only");
    }
    found.require(
        spec.autoscaler().is_none() || spec.workers.iter().any(|group| group.autoscaling.is_some()),
        "spec.addons.autoscaler",
        "needs a group of workers with autoscaling",
    );
    let mut names = BTreeSet::from_iter(spec.cni_addon().map(|it| format!("{:?}", it.plugin()).to_lowercase()));
    for (index, given) in spec.charts().iter().enumerate() {
        let path = format!("spec.addons.charts[{index}]");
        found.require(names.insert(given.name.clone()), &format!("{path}.name"), "is another add-on's too");
        // The add-on provider makes a label of the two.
        let problem = "has at most 62 characters together with the blueprint's name";
        found.require(name.len() + given.name.len() < 63, &format!("{path}.name"), problem);
        chart(found, &path, given);
    }
}

fn cni(found: &mut Findings, spec: &BlueprintSpec, addon: &CniAddon) {
    let other = spec.named_cni().filter(|named| *named != addon.plugin());
    let cause = |other| format!("is {other:?}, but addons.cni installs {:?}; leave it out", addon.plugin());
    found.refuse("spec.network.cni", other.map(cause));
    let is_chart = addon.repository.is_some() || addon.version.is_some() || addon.values.is_some();
    found.require(
        !is_chart || addon.plugin() != Cni::Flannel,
        "spec.addons.cni",
        "Flannel is no Helm chart, and takes no repository, version or values",
    );
    release(found, "spec.addons.cni", addon.repository.as_deref(), addon.version.as_deref(), addon.values.as_ref());
}

fn chart(found: &mut Findings, path: &str, chart: &Chart) {
    for (field, name) in [("name", Some(&*chart.name)), ("namespace", non_empty(&chart.namespace))] {
        found.require(
            name.is_none_or(is_label),
            &format!("{path}.{field}"),
            "has lower-case letters, digits and hyphens only",
        );
    }
    found.require(
        non_empty(&chart.chart).is_none_or(is_object_name),
        &format!("{path}.chart"),
        "is not a chart's name",
    );
    if let Some(secret) = &chart.credentials {
        let field = format!("{path}.credentials");
        found.require(is_object_name(&secret.name), &format!("{field}.name"), "is not a Kubernetes name");
        found.require(chart.repository.starts_with("oci://"), &field, "needs an oci:// repository");
    }
    release(found, path, Some(&chart.repository), Some(&chart.version), chart.values.as_ref());
}

fn release(found: &mut Findings, path: &str, repository: Option<&str>, version: Option<&str>, values: Option<&Free>) {
    let is_repository = |url: &str| url.strip_prefix("oci://").map_or(is_url(url), is_image_name);
    found.require(
        repository.is_none_or(is_repository),
        &format!("{path}.repository"),
        "is not an https, http or oci URL",
    );
    let is_exact = |text: &str| semver::Version::parse(text.trim_start_matches('v')).is_ok();
    found.require(version.is_none_or(is_exact), &format!("{path}.version"), "is not a version such as 1.2.3");
    found.require(
        values.is_none_or(|it| it.0.is_object()),
        &format!("{path}.values"),
        "must be a map, not text or a list",
    );
}
