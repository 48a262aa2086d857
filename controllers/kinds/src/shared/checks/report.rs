//! The findings of several checks, and the sum of what they would create.

use capo_api::finding::Findings;
use capo_resources::Scope;
use capo_runtime::Step;

use super::quota::Demand;

#[derive(Default)]
pub struct Report {
    pub(crate) found: Findings,
    pub(crate) demand: Demand,
}

impl Report {
    /// Checks the sum of all that was checked before.
    pub async fn quotas(&mut self, scope: &Scope<'_>) -> Step {
        self.demand.check(scope, &mut self.found).await
    }

    /// The findings since the last call.
    pub fn drain(&mut self) -> Findings {
        std::mem::take(&mut self.found)
    }

    /// A mistake becomes a finding under `path`. Whatever keeps us from seeing ends the checks.
    pub(super) fn take<T>(&mut self, path: &str, step: Step<T>) -> Step<Option<T>> {
        match step {
            Ok(value) => Ok(Some(value)),
            Err(why) if why.leaves_state_unknown() || why.is_outdated() => Err(why),
            // Something that is on its way is no mistake.
            Err(why) if why.is_waiting() => Ok(None),
            Err(why) => {
                self.found.0.extend(why.under(path).to_findings().0);
                Ok(None)
            }
        }
    }
}
