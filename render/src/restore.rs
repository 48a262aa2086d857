//! What new machines run in order to start a cluster from its backup.

use base64::prelude::*;
use capo_api::blueprint::BlueprintSpec;
use serde_json::Value;

use crate::agent::proxy;
use crate::text::shell_variables;
use crate::user_data::{INIT, replace_init};

/// Fills one member's folder. `settings` is what the agent reads, and `now` is in seconds.
pub fn member_script(spec: &BlueprintSpec, image: &str, settings: &Value, now: i64) -> String {
    // Beyond any revision that the workers have seen, so that they drop what they have cached.
    let own = [("image", image.into()), ("settings", settings.to_string()), ("bump", (now * 1000).to_string())];
    let all = Vec::from_iter(own.into_iter().chain(proxy(spec)));
    shell_variables(all.iter().map(|(name, value)| (*name, value.as_str()))) + include_str!("scripts/restore.sh")
}

/// What runs before `kubeadm init`. `encryption` is the API server's file in base64, with the keys of all backups.
pub fn control_plane_script(member: Option<&str>, encryption: Option<&str>) -> String {
    let keys = encryption.map(|file| format!("echo {file} | base64 -d >/etc/kubernetes/capo-rs/encryption.json\n"));
    let etcd = member.map(|script| [include_str!("scripts/stacked.sh"), script].concat());
    format!("set -eu\nrm \"$0\"\n{}{}", keys.unwrap_or_default(), etcd.unwrap_or_default())
}

/// Bootstrap data that restores first. `None` if it does not start a new cluster by cloud-init.
pub fn with_restore(data: &str, script: &[u8]) -> Option<String> {
    let first = format!(
        "echo {} | base64 -d >/run/kubeadm/restore.sh && sh /run/kubeadm/restore.sh",
        BASE64_STANDARD.encode(script)
    );
    // The add-ons are in the snapshot, as their users left them.
    let init = format!("{first} && {INIT} --ignore-preflight-errors=DirAvailable--var-lib-etcd --skip-phases=addon");
    replace_init(data, &init)
}
