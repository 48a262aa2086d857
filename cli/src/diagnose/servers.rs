//! The servers, and the images and console logs of those that are no Nodes.

use anyhow::Result;
use capo_api::capi;
use capo_api::condition::Truth;
use capo_api::condition::{self, INSTANCE_READY};
use capo_api::kind::Kind;
use capo_api::{non_empty, version};
use capo_cloud::nova::{SERVERS, console_log};
use capo_cloud::{Project, glance};
use capo_kinds::shared::console::{Cause, LINES, telling_lines};
use kube::ResourceExt;
use serde_json::Value;

use super::report::{Link, Report};
use crate::target::{Server, Target};

/// The machines of a pool fail alike.
const CONSOLES: usize = 5;
const JOIN_PATIENCE: std::time::Duration = std::time::Duration::from_secs(600);

pub const NAME_SERVERS: &str = "Give the subnet DNS servers that answer, in dnsNameservers, and replace the machines.";

fn meaning(cause: Cause) -> (Link, &'static str) {
    match cause {
        Cause::Dns => (Link::Dns, NAME_SERVERS),
        Cause::Version => (Link::Images, "Use an image that holds the cluster's Kubernetes version."),
        Cause::System => (Link::Console, "Use another image, or a larger disk."),
        Cause::Metadata => (
            Link::Console,
            "The server got no user data. Set configDrive to true, or have the metadata service mended.",
        ),
        Cause::Command => (Link::Console, "Mend that line of preKubeadmCommands. The pool then rolls."),
        Cause::Pull => (Link::Console, "Let the machines reach the registry, or set registryMirrors or proxy."),
        Cause::Endpoint => (
            Link::Console,
            "The machine cannot reach the API or etcd. Check allowedCIDRs, the router and the security groups.",
        ),
        Cause::Kubeadm | Cause::CloudInit => (Link::Console, "Read the whole log with `capo-rs console MACHINE`."),
    }
}

pub async fn check(target: &Target, project: &Project, report: &mut Report) -> Result<()> {
    let (all, mut read) = (project.client.list::<Value>(&SERVERS.list_below(&["detail"])).await?, 0);
    let is_asleep =
        target.blueprint.as_ref().is_some_and(|it| it.status.as_ref().is_some_and(|it| it.hibernation.is_some()));
    for server in target
        .servers()
        .iter()
        .filter(|it| it.machine.as_ref().is_none_or(|it| it.metadata.deletion_timestamp.is_none()))
    {
        let Some(id) = &server.id else { continue };
        let project =
            if server.identity.is_some() { &target.project(server.identity.as_ref()).await? } else { project };
        let seen = match all.iter().find(|it| it["id"] == *id) {
            Some(listed) => Some(listed.clone()),
            None => project.client.get::<Value>(SERVERS, id).await?,
        };
        let Some(seen) = seen else {
            report.add(
                Link::Servers,
                format!("the server of {} is gone", server.name),
                "Delete its Machine, or wait for its health check.",
            );
            continue;
        };
        match seen["status"].as_str().unwrap_or_default() {
            "ACTIVE" | "MIGRATING" => {}
            "BUILD" | "ERROR" => continue,
            _ if is_asleep => continue,
            state => {
                report.add(
                    Link::Servers,
                    format!("the server of {} is {state}", server.name),
                    format!("Run `openstack server start {id}`, or what else its state needs."),
                );
                continue;
            }
        }
        if server.machine.as_ref().is_some_and(|it| !it.has_joined() && it.spec.bootstrap.config_ref.is_some())
            && read < CONSOLES
        {
            read += 1;
            image(server, &seen, project, report).await?;
            console(target, server, id, project, report).await;
        }
    }
    Ok(())
}

async fn image(server: &Server, seen: &Value, project: &Project, report: &mut Report) -> Result<()> {
    let Some((id, wanted)) =
        seen["image"]["id"].as_str().zip(server.machine.as_ref().and_then(|it| non_empty(&it.spec.version)))
    else {
        return Ok(());
    };
    let found: Vec<glance::Image> = project.client.list(&glance::IMAGES.list().filter("id", id)).await?;
    if let Some(problem) = found.first().and_then(|it| version::bad_image(&it.kubernetes_version()?, wanted)) {
        report.add(Link::Images, format!("the image of {} {problem}", server.name), meaning(Cause::Version).1);
    }
    Ok(())
}

async fn console(target: &Target, server: &Server, id: &str, project: &Project, report: &mut Report) {
    let Ok(log) = console_log(&project.client, id, Some(LINES)).await else {
        return report.unchecked.push(Link::Console);
    };
    let lines = telling_lines(&log);
    for (cause, line) in &lines {
        report.add(meaning(*cause).0, format!("{} says: {line}", server.name), meaning(*cause).1);
    }
    let own = target.machines().into_iter().find(|it| it.name_any() == server.name);
    let running = own.and_then(|it| condition::get(it.conditions(), INSTANCE_READY)?.true_for(jiff::Timestamp::now()));
    let is_unseen =
        target.cluster.as_ref().is_some_and(|it| it.verdict(capi::REMOTE_CONNECTION_PROBE) != Some(Truth::True));
    if is_unseen && log.contains("control-plane has initialized successfully") && running > Some(JOIN_PATIENCE / 3) {
        let evidence = format!("kubeadm has finished on {}, and Cluster API cannot reach the API", server.name);
        report.add(
            Link::Api,
            evidence,
            "Check that allowedCIDRs admits the management cluster, and that it has a route to the endpoint.",
        );
    }
    if lines.is_empty() && running > Some(JOIN_PATIENCE) {
        report.add(
            Link::Nodes,
            format!("{} runs, and has had no Node for 10 minutes", server.name),
            meaning(Cause::Kubeadm).1,
        );
    }
}
