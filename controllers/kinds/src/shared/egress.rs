//! Where a cluster's machines call OpenStack.

use capo_api::cluster::ClusterSpec;
use capo_api::egress::Destination;
use capo_api::validate;
use capo_cloud::Project;
use capo_runtime::{NotReady, Step};

/// The cloud's public endpoints, and the cloud provider's proxy.
pub async fn of_cloud_provider(spec: &ClusterSpec, project: &Project) -> Step<Vec<Destination>> {
    let Some(provider) = spec.cloud_provider() else { return Ok(Vec::new()) };
    let roots = project.public_roots().await.map_err(|error| NotReady::cloud("read the catalog", &error))?;
    let direct = roots.iter().filter_map(|url| Destination::of_url("OpenStack's API", url.as_str()));
    // Behind a proxy, a name needs no rule.
    let direct = direct.filter(|it| provider.proxy.is_none() || it.rule().is_some());
    let mut all = Vec::from_iter(
        provider.proxy.iter().flat_map(|it| Destination::of_proxy("spec.cloudProvider.proxy", it)).chain(direct),
    );
    all.sort();
    all.dedup();
    Ok(all)
}

/// A line for each of those that restricted egress shuts out, since a rule cannot hold a name.
pub async fn shut_out(spec: &ClusterSpec, project: &Project) -> Step<Vec<String>> {
    if !spec.restricts_egress() || validate::has_egress_rules(spec) {
        return Ok(Vec::new());
    }
    let named = of_cloud_provider(spec, project).await?.into_iter().filter(|it| it.rule().is_none());
    Ok(named.map(|it| format!("{}: {}", it.source, it.advice())).collect())
}
