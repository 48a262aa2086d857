//! The CronJob and the Jobs that take snapshots.

use base64::prelude::*;
use capo_api::blueprint::BlueprintSpec;
use capo_api::digest;
use serde_json::{Value, json};

use crate::agent::{self, proxy};
use crate::text::without_empties;
use crate::workload::{self, NAMESPACE};

/// Of the CronJob and its Secret.
pub const NAME: &str = "capo-rs-backup";
const SETTINGS: &str = "settings.json";
const FOLDER: &str = "/etc/capo-rs";

fn job_spec(spec: &BlueprintSpec, image: &str) -> Value {
    let mut template = agent::template(spec, NAME, image, &["save", &format!("{FOLDER}/{SETTINGS}")]);
    let (pod, add) = (&mut template["spec"], |list: &mut Value, item| list.as_array_mut().map(|all| all.push(item)));
    let from_secret = |(name, _)| json!({"name": name, "valueFrom": {"secretKeyRef": {"name": NAME, "key": name}}});
    pod["restartPolicy"] = "Never".into();
    pod["containers"][0]["env"] = proxy(spec).into_iter().map(from_secret).collect();
    add(&mut pod["containers"][0]["volumeMounts"], json!({"name": "settings", "mountPath": FOLDER, "readOnly": true}));
    add(&mut pod["volumes"], json!({"name": "settings", "secret": {"secretName": NAME}}));
    without_empties(
        json!({"backoffLimit": 2, "activeDeadlineSeconds": 3600, "ttlSecondsAfterFinished": 86400, "template": template}),
    )
}

/// `settings` is what the agent reads.
pub fn objects(spec: &BlueprintSpec, schedule: &str, image: &str, settings: &Value) -> Vec<Value> {
    let entries = proxy(spec).into_iter().chain([(SETTINGS, settings.to_string())]);
    let data = Value::from_iter(entries.map(|(key, text)| (key, BASE64_STANDARD.encode(text))));
    let cron = json!({
        "schedule": schedule,
        "timeZone": "Etc/UTC",
        "concurrencyPolicy": "Forbid",
        "successfulJobsHistoryLimit": 1,
        "jobTemplate": {"spec": job_spec(spec, image)},
    });
    vec![
        workload::object("Secret", Some(NAMESPACE), NAME, json!({"data": data})),
        workload::object("CronJob", Some(NAMESPACE), NAME, json!({"spec": cron})),
    ]
}

pub fn job_name(backup: &str) -> String {
    format!("{NAME}-{}", &digest::of_text(backup)[..8])
}

/// One more Job like the CronJob's, for the backup `name`.
pub fn job(cron_job: &Value, name: &str) -> Value {
    let mut spec = cron_job["spec"]["jobTemplate"]["spec"].clone();
    let arguments = spec.pointer_mut("/template/spec/containers/0/args").and_then(Value::as_array_mut);
    arguments.into_iter().for_each(|all| all.push(name.into()));
    json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"namespace": NAMESPACE, "name": job_name(name)}, "spec": spec})
}
