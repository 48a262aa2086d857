//! What a change of a pool asks of the cloud.

use capo_render::blueprint::{AUTOSCALER_MIN, Pool};
use capo_runtime::generated::Key;
use serde_json::Value;

use super::scope::BlueprintScope;

/// A pool that is new, grows or rolls.
pub struct Growth<'a> {
    pub pool: &'a Pool,
    /// How many machines more there will be at the peak.
    pub more: u64,
    /// Whether it does not exist yet.
    pub first: bool,
    /// The most that one of its server groups will hold.
    pub largest: u64,
    /// Its Kubernetes version, if its machines are to have a new one or a new image.
    pub version: Option<&'a str>,
}

/// How many more machines than its size a control plane or a MachineDeployment has while it rolls.
fn surge(owner: &Value, size: u64) -> u64 {
    let given = &owner["spec"]["rollout"]["strategy"]["rollingUpdate"]["maxSurge"];
    let percent = given.as_str().and_then(|text| text.strip_suffix('%')?.parse::<u64>().ok());
    given.as_u64().or(percent.map(|percent| size.saturating_mul(percent).div_ceil(100))).unwrap_or(1).min(size)
}

pub fn of<'p>(scope: &BlueprintScope<'_>, pool: &'p Pool) -> Option<Growth<'p>> {
    if !pool.templates.iter().chain(&pool.owners).any(|object| scope.generated.is_changed(object)) {
        return None;
    }
    let size = |owner: &Value| {
        let live = scope.live.deployment(&Key::of(owner).name).and_then(|live| live.spec.replicas);
        let least = owner["metadata"]["annotations"][AUTOSCALER_MIN].as_str().and_then(|text| text.parse().ok());
        owner["spec"]["replicas"].as_u64().or(live.and_then(|count| count.try_into().ok())).or(least).unwrap_or(0)
    };
    let (sizes, existing): (Vec<u64>, _) =
        (pool.owners.iter().map(size).collect(), scope.live.machines_of(&pool.name).count() as u64);
    let is_new = |template: &Value| !scope.generated.has(&Key::of(template));
    let upgrades = scope.live.machines_of(&pool.name).any(|machine| machine.spec.version.as_deref() != pool.version());
    let rolls = existing > 0 && (upgrades || pool.templates.iter().any(is_new));
    let peak = |(owner, size): (&Value, &u64)| size.saturating_add(if rolls { surge(owner, *size) } else { 0 });
    let peaks: Vec<u64> = pool.owners.iter().zip(&sizes).map(peak).collect();
    let (total, peak) = (sizes.iter().sum::<u64>(), peaks.iter().sum::<u64>());
    let more = total.saturating_sub(existing) + (peak - total);
    let first = !pool.owners.iter().any(|owner| scope.generated.has(&Key::of(owner)));
    (more > 0 || rolls || pool.templates.iter().any(is_new)).then(|| Growth {
        pool,
        more,
        first,
        largest: peaks.into_iter().max().unwrap_or(0),
        version: pool.version().filter(|_| first || upgrades || pool.templates.first().is_some_and(is_new)),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_surge_is_a_number_or_a_share_rounded_up_and_never_more_than_the_size() {
        for (given, expected) in [(json!(null), 1), (json!(3), 3), (json!("25%"), 3), (json!(99), 10)] {
            let owner = json!({"spec": {"rollout": {"strategy": {"rollingUpdate": {"maxSurge": given}}}}});
            assert_eq!(super::surge(&owner, 10), expected);
        }
    }
}
