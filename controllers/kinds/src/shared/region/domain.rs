//! A region's domain, as its domain manager sees it.

use capo_api::{OpenStackRegion, non_empty};
use capo_cloud::{DomainManager, Place};
use capo_resources::Scope;
use capo_runtime::{Reconcile, Step};
use kube::ResourceExt;

use super::settings::refuse;

pub struct Domain<'a> {
    /// In the domain.
    pub scope: Scope<'a>,
    pub login: DomainManager,
    pub cacert: Vec<u8>,
}

impl<'a> Domain<'a> {
    pub async fn connect(reconcile: &'a Reconcile, region: &OpenStackRegion) -> Step<Self> {
        let (spec, secret, described) =
            (&region.spec, &region.spec.secret_ref, format!("OpenStackRegion {}", region.name_any()));
        let fail = |cause: &str| refuse(format!("{described}: Secret {}/{} {cause}", secret.namespace, secret.name));
        let data = reconcile.context.secrets.follow(&secret.namespace, &secret.name, &reconcile.wake()).await?;
        let data = data.ok_or_else(|| fail("does not exist"))?;
        let cacert = data.get("cacert").map_or(&reconcile.context.ca_certs, |pem| &pem.0).clone();
        let place = Place { endpoint: &spec.endpoint, region: non_empty(&spec.region_name), cacert: &cacert };
        let text = |key: &str| {
            let value = data.get(key).ok_or_else(|| fail(&format!("has no key {key}, and no clouds.yaml")))?;
            // A file that an editor saved ends in a line break.
            let text = str::from_utf8(&value.0).map(|text| text.trim_end_matches(['\r', '\n']));
            text.ok().filter(|text| !text.is_empty()).ok_or_else(|| fail(&format!("has no text in key {key}")))
        };
        let login = match data.get("clouds.yaml") {
            Some(file) => DomainManager::parse(&file.0, non_empty(&spec.cloud_name), &place),
            None if non_empty(&spec.cloud_name).is_some() => return Err(fail("has no clouds.yaml for spec.cloudName")),
            None => DomainManager::new(text("domain-id")?, text("user-id")?, text("password")?, &place),
        };
        let login = login.map_err(|cause| fail(&format!("is not usable at spec.endpoint: {cause}")))?;
        Ok(Self { scope: Scope::open(reconcile, login.credentials(), &described).await?, login, cacert })
    }
}
