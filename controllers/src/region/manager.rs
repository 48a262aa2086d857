//! A region's domain manager.

use capo_api::{OpenStackRegion, given};
use capo_cloud::{DomainManager, Place};
use kube::ResourceExt;

use super::refuse;
use crate::reconcile::{Pass, Step};
use crate::resources::Scope;

pub struct Manager<'a> {
    /// In the domain.
    pub scope: Scope<'a>,
    pub login: DomainManager,
    pub cacert: Vec<u8>,
}

impl<'a> Manager<'a> {
    pub async fn connect(pass: &'a Pass, region: &OpenStackRegion) -> Step<Self> {
        let (spec, secret, described) =
            (&region.spec, &region.spec.secret_ref, format!("OpenStackRegion {}", region.name_any()));
        let fail = |cause: &str| refuse(format!("{described}: Secret {}/{} {cause}", secret.namespace, secret.name));
        let data = pass.context.secrets.follow(&secret.namespace, &secret.name, &pass.wake()).await?;
        let data = data.ok_or_else(|| fail("does not exist"))?;
        let cacert = data.get("cacert").map_or(&pass.context.ca_certs, |pem| &pem.0).clone();
        let place = Place { endpoint: &spec.endpoint, region: given(&spec.region_name), cacert: &cacert };
        let text = |key: &str| {
            let value = data.get(key).ok_or_else(|| fail(&format!("has no key {key}, and no clouds.yaml")))?;
            // A file that an editor saved ends in a line break.
            let text = str::from_utf8(&value.0).map(|text| text.trim_end_matches(['\r', '\n']));
            text.ok().filter(|text| !text.is_empty()).ok_or_else(|| fail(&format!("has no text in key {key}")))
        };
        let login = match data.get("clouds.yaml") {
            Some(file) => DomainManager::parse(&file.0, given(&spec.cloud_name), &place),
            None if given(&spec.cloud_name).is_some() => return Err(fail("has no clouds.yaml for spec.cloudName")),
            None => DomainManager::new(text("domain-id")?, text("user-id")?, text("password")?, &place),
        };
        let login = login.map_err(|cause| fail(&format!("is not usable at spec.endpoint: {cause}")))?;
        Ok(Self { scope: Scope::open(pass, login.credentials(), &described).await?, login, cacert })
    }
}
