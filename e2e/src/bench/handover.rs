//! How long work stands still when the leader goes, with a standby beside it.

use std::time::Instant;

use crate::figures::{Figures, runs};
use crate::support::manager::Manager;
use crate::support::*;

const FLAGS: [&str; 2] = ["--leader-elect", "--insecure-diagnostics"];

pub async fn run() {
    let t = Tenant::new("handover").await;
    t.cluster("c", json!({})).await;
    t.ready(OSC, "c").await;
    let _stopped = lab::stop_manager().await;
    let mut leader = Manager::start(&FLAGS).await;
    leader.leads().await;
    let figures = Figures::default();
    for is_killed in [false, true] {
        for run in runs() {
            let standby = Manager::start(&FLAGS).await;
            until("its caches", async || {
                check(standby.metric("capo_watch_synced{resource=\"secrets").await, |it| *it == 1.0)
            })
            .await;
            let began = Instant::now();
            if is_killed {
                leader.kill().await
            } else {
                drop(leader.terminate().await)
            }
            t.rebuild_status(OSC, "c").await;
            figures.add(if is_killed { "SIGKILL" } else { "SIGTERM" }, [(began.elapsed().as_secs_f64(), "s")]);
            leader = standby;
            assert_eq!(t.cloud.list("networks").await.len(), 1, "after run {run}");
        }
    }
    figures.print("Until work resumes");
}
