//! What a project may still create.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::Value;

use crate::catalog::Service;
use crate::error::{Cause, Result};
use crate::octavia::LOAD_BALANCERS;
use crate::project::Project;
use crate::request::Collection;

const NOVA: Collection = Collection::new(Service::Compute, "limits", "limits", "limits");
const CINDER: Collection = Collection::new(Service::BlockStorage, "limits", "volume_limits", "limits");
const NEUTRON: Collection = Collection::new(Service::Network, "quotas", "quota", "quotas");
const OCTAVIA: Collection = Collection::new(Service::LoadBalancer, "lbaas/quotas", "loadbalancer_quota", "quotas");

/// Each quota's usual name, and its keys in the service's `limits`.
const ABSOLUTE: [(&str, &str, &str); 7] = [
    ("instances", "maxTotalInstances", "totalInstancesUsed"),
    ("cores", "maxTotalCores", "totalCoresUsed"),
    ("ram", "maxTotalRAMSize", "totalRAMUsed"),
    ("server_groups", "maxServerGroups", "totalServerGroupsUsed"),
    ("server_group_members", "maxServerGroupMembers", ""),
    ("volumes", "maxTotalVolumes", "totalVolumesUsed"),
    ("gigabytes", "maxTotalVolumeGigabytes", "totalGigabytesUsed"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quota {
    pub limit: u64,
    pub used: u64,
}

/// The quotas that have a limit, by their usual names. One that the cloud does not tell is left out.
pub async fn read(project: &Project, service: Service) -> Result<BTreeMap<String, Quota>> {
    let request = match service {
        Service::Compute => NOVA.call(Method::GET, &[], "get"),
        Service::BlockStorage => CINDER.call(Method::GET, &[], "get"),
        Service::Network => NEUTRON.call(Method::GET, &[project.id(), "details"], "get"),
        _ => OCTAVIA.get(project.id()),
    };
    let body = match project.client.send(&request).await {
        Ok(reply) => reply.body,
        Err(error) if matches!(error.cause, Cause::Unsupported | Cause::NotFound | Cause::Refused) => {
            return Ok(BTreeMap::new());
        }
        Err(error) => return Err(error),
    };
    // No limit is -1.
    let quota = |name: &str, limit: &Value, used: &Value| {
        Some((name.into(), Quota { limit: limit.as_u64()?, used: used.as_u64().unwrap_or(0) }))
    };
    let absolute = &body["limits"]["absolute"];
    Ok(match service {
        Service::Compute | Service::BlockStorage => {
            let all = ABSOLUTE.iter().filter_map(|(name, limit, used)| quota(name, &absolute[limit], &absolute[used]));
            // With unified limits, Nova reports one that is not set as 0.
            all.filter(|(_, it): &(String, Quota)| it.limit > 0 || service != Service::Compute).collect()
        }
        Service::Network => body["quota"]
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(name, it)| quota(name, &it["limit"], &it["used"]))
            .collect(),
        _ => {
            let all: Vec<Value> =
                project.client.list(&LOAD_BALANCERS.list().filter("project_id", project.id())).await?;
            quota("load_balancer", &body["quota"]["load_balancer"], &all.len().into()).into_iter().collect()
        }
    })
}
