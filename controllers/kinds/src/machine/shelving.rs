//! Shelves a control-plane server while its cluster hibernates, and brings it back.

use std::sync::Arc;
use std::time::Duration;

use capo_api::annotation::SHELVE;
use capo_api::condition::Reason;
use capo_api::{OpenStackCluster, capi};
use capo_cloud::Verb;
use capo_cloud::nova::{Server, is_shelved, server_action};
use capo_resources::{Owned, Scope};
use capo_runtime::{NotReady, Step, Timer};
use serde_json::json;

/// Nova takes the call, and puts the server back as it was if it then fails.
const TRY_AGAIN: Timer = Timer::new("shelving", Duration::from_secs(60));

/// Done if the server is to run, and is not shelved.
pub async fn ensure(scope: &Scope<'_>, infrastructure: &OpenStackCluster, server: &Arc<Server>) -> Step {
    let Some(shelves) = capi::annotation(&infrastructure.metadata, SHELVE).map(|value| value == "true") else {
        return Ok(());
    };
    let described = format!("Server {} ({})", server.name, server.id);
    let (verb, call) = if shelves { (Verb::Shelve, "shelve") } else { (Verb::Unshelve, "unshelve") };
    if shelves == is_shelved(&server.status) && server.task_state.is_none() {
        TRY_AGAIN.reset(scope.reconcile, call);
        return if shelves {
            Err(NotReady::waiting(Reason::Hibernating, format!("{described} is shelved")))
        } else {
            Ok(())
        };
    }
    if server.task_state.is_none() && TRY_AGAIN.is_due(scope.reconcile, call) {
        let action = server.action(verb, server_action(&server.id, json!({call: null})));
        let now =
            scope.update(server.clone(), vec![action]).await.inspect_err(|_| TRY_AGAIN.reset(scope.reconcile, call))?;
        scope.watch(&*now);
    }
    Err(NotReady::waiting_for(
        TRY_AGAIN.duration,
        Reason::Hibernating,
        format!("waiting for Nova to {call} {described}"),
    ))
}
