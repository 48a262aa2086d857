//! The flavors and zones that a server may have, and which of them Nova has no host for.

use std::time::Duration;

use capo_api::reference::FlavorReference;
use capo_cloud::Instant;
use capo_resources::Scope;
use capo_runtime::record::Field;
use serde_json::json;

use super::instance::Instance;

/// How long other servers skip a choice that found no host.
const AVOID: Duration = Duration::from_secs(180);

#[derive(Clone)]
pub struct Choice<'a> {
    /// 0 for the first choice.
    pub rank: usize,
    pub flavor: &'a FlavorReference,
    /// That of the flavor.
    pub field: String,
    pub zone: Option<&'a str>,
}

impl Choice<'_> {
    /// As the spec has it.
    pub fn flavor_name(&self) -> &str {
        let name = self.flavor.filter.as_ref().and_then(|filter| filter.name.as_deref());
        name.or(self.flavor.id.as_deref()).unwrap_or_default()
    }
}

impl std::fmt::Display for Choice<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "flavor {}", self.flavor_name())?;
        self.zone.map_or(Ok(()), |zone| write!(f, " in zone {zone}"))
    }
}

fn recorded(scope: &Scope<'_>) -> Field {
    scope.reconcile.record.field(&scope.part().key("fallback"), "rank")
}

impl<'a> Instance<'a> {
    /// Never empty.
    pub(super) fn choices(&self) -> Vec<Choice<'a>> {
        let fallback = self.spec.fallback.iter();
        let others = fallback.clone().flat_map(|it| &it.flavors).enumerate();
        let others = others.map(|(index, flavor)| (flavor, format!("spec.fallback.flavors[{index}]")));
        let flavors = [(&self.spec.flavor, "spec.flavor".into())].into_iter().chain(others);
        let zones = fallback.flat_map(|it| &it.zones).map(|zone| Some(zone.as_str())).filter(|zone| *zone != self.zone);
        let all =
            [self.zone].into_iter().chain(zones).flat_map(|zone| flavors.clone().map(move |flavor| (flavor, zone)));
        all.enumerate().map(|(rank, ((flavor, field), zone))| Choice { rank, flavor, field, zone }).collect()
    }

    /// What the server has, or is about to be created with.
    pub fn choice(&self, scope: &Scope<'_>) -> Choice<'a> {
        let (mut all, rank) = (self.choices(), recorded(scope).get().and_then(|text| text.parse().ok()));
        all.swap_remove(rank.filter(|rank| *rank < all.len()).unwrap_or(0))
    }

    pub(super) fn record_choice(&self, scope: &Scope<'_>, choice: &Choice<'_>) {
        match choice.rank {
            0 => recorded(scope).clear(),
            rank => recorded(scope).set(&rank.to_string()),
        }
    }

    /// A server group can be what leaves no host, so only its own members are siblings.
    fn key(&self, scope: &Scope<'_>, choice: &Choice<'_>) -> String {
        let (project, group) = (&scope.project, (self.inherited.server_group_id, &self.spec.server_group));
        json!([project.id(), project.region(), choice.flavor, choice.zone, group]).to_string()
    }

    pub(super) fn note_exhausted(&self, scope: &Scope<'_>, choice: &Choice<'_>) {
        let mut all = scope.reconcile.context.exhausted.lock();
        all.retain(|_, since| since.elapsed() < AVOID);
        all.insert(self.key(scope, choice), Instant::now());
    }

    pub(super) fn exhausted_since(&self, scope: &Scope<'_>, choice: &Choice<'_>) -> Option<Instant> {
        let since = scope.reconcile.context.exhausted.lock().get(&self.key(scope, choice)).copied();
        since.filter(|since| since.elapsed() < AVOID)
    }

    /// The first that is not exhausted, or else the one that was tried longest ago.
    pub(super) fn best_choice(&self, scope: &Scope<'_>) -> Choice<'a> {
        let best = self.choices().into_iter().min_by_key(|choice| self.exhausted_since(scope, choice));
        best.unwrap_or_else(|| self.choice(scope))
    }
}
