//! A backup that is asked for, as a Job in the workload cluster.

use std::time::Duration;

use capo_api::condition::Reason;
use capo_render::backup::{NAME, job, job_name};
use capo_render::workload::NAMESPACE;
use capo_runtime::{NotReady, Reconcile, Step, objects};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use kube::Api;
use serde_json::json;

use crate::shared::{agent, workload};

const LOOK_AGAIN: Duration = Duration::from_secs(3);

/// Done once the backup `name` is stored. A failure is final for that name.
pub async fn take(reconcile: &Reconcile, cluster: &str, name: &str) -> Step {
    let client = workload::client(reconcile, cluster).await?;
    let waiting = |more: String| {
        NotReady::waiting_for(LOOK_AGAIN, Reason::WaitingForBackup, format!("waiting for the backup {name}{more}"))
    };
    let jobs = Api::<Job>::namespaced(client.clone(), NAMESPACE);
    let Some(running) = objects::get(&jobs, &job_name(name)).await.map_err(workload::locate)? else {
        let model =
            objects::get(&Api::<CronJob>::namespaced(client, NAMESPACE), NAME).await.map_err(workload::locate)?;
        let wanted = model.and_then(|model| serde_json::from_value(job(&json!(model), name)).ok());
        objects::create(&jobs, &wanted.ok_or_else(|| waiting(", and its CronJob".into()))?)
            .await
            .map_err(workload::locate)?;
        return Err(waiting(String::new()));
    };
    let conditions = running.status.and_then(|status| status.conditions).unwrap_or_default();
    let has = |kind: &str| conditions.iter().any(|it| it.type_ == kind && it.status == "True");
    if has("Complete") {
        return Ok(());
    }
    let cause = agent::newest_pod(&client, &format!("job-name={}", job_name(name)))
        .await
        .and_then(agent::trouble)
        .map(|it| format!(": {it}"))
        .unwrap_or_default();
    Err(if has("Failed") {
        NotReady::needs_user(Reason::BackupFailed, format!("the backup {name} has failed{cause}"))
    } else {
        waiting(cause)
    })
}
