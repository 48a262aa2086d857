//! `ssh`: a shell on a machine, through the bastion.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use capo_api::kind::Kind;
use kube::ResourceExt;
use serde_json::json;

use crate::access::Access;
use crate::output::{Format, Output};
use crate::session::Session;
use crate::target::{self, Server, Target};
use crate::{complete, private};

#[derive(clap::Args)]
pub struct Args {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// Its name or a part of it, such as `bastion`; by default one of the control plane
    #[arg(add = complete::machines())]
    machine: Option<String>,
    /// What to run there, in place of a shell
    #[arg(last = true)]
    command: Vec<String>,
    /// The image's user
    #[arg(short = 'l', long, default_value = "ubuntu")]
    user: String,
    /// Go to the machine's own address, as from a VPN
    #[arg(long)]
    direct: bool,
    /// With json or yaml, the addresses are printed and nothing is run
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    access: Access,
}

/// An address passes from one server to the next, so a host key is kept by the server's id.
fn options(server: &Server, user: &str, key: Option<&str>) -> Result<Vec<String>> {
    let id = server
        .id
        .as_deref()
        .filter(|id| capo_api::syntax::is_label(id))
        .with_context(|| format!("{} has no server yet", server.name))?;
    let own =
        [format!("-oUser={user}"), format!("-oHostKeyAlias=capo-rs-{id}"), "-oStrictHostKeyChecking=accept-new".into()];
    Ok(own
        .into_iter()
        .chain(key.into_iter().flat_map(|path| [format!("-i{path}"), "-oIdentitiesOnly=yes".into()]))
        .collect())
}

/// It comes from a status, and goes on a command line.
fn address(name: &str, text: Option<&String>) -> Result<String> {
    Ok(text
        .and_then(|it| it.parse::<std::net::IpAddr>().ok())
        .with_context(|| format!("{name} has no address yet"))?
        .to_string())
}

pub async fn run(Args { cluster, machine, command, user, direct, output, access }: Args) -> Result<ExitCode> {
    let target = Target::find(&Session::open(access).await?, &cluster).await?;
    ensure!(user.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it)), "--user is not a user's name");
    let server = match machine {
        Some(name) => target::choose(target.servers(), &name, |it| it)?,
        None => {
            let first =
                target.servers().into_iter().find(|it| it.machine.as_ref().is_some_and(|it| it.is_control_plane()));
            first.with_context(|| format!("{cluster} has no control-plane machine; name a machine"))?
        }
    };
    let infrastructure =
        target.infrastructure.as_ref().with_context(|| format!("{cluster} has no OpenStackCluster"))?;
    let bastion = infrastructure.current_status().and_then(|it| it.bastion.as_ref()).filter(|_| !direct);
    ensure!(
        direct || bastion.is_some(),
        "{cluster} has no bastion; add one to its infrastructure, or give --direct if you can reach its network"
    );
    let door = bastion.map(|it| address("the bastion", it.floating_ip.as_ref().or(it.ip.as_ref()))).transpose()?;
    let jump = target
        .servers()
        .into_iter()
        .find(|it| bastion.is_some_and(|bastion| bastion.id == it.id && it.id != server.id));
    let host = match &door {
        Some(door) if jump.is_none() => door.clone(),
        _ => address(&server.name, server.address.as_ref())?,
    };
    if output.output != Format::Table {
        let shown = json!({"machine": server.name, "user": user, "address": host, "bastion": jump.and(door)});
        return output.output.print(&shown, |_| String::new()).map(|()| ExitCode::SUCCESS);
    }

    let secret = target
        .context
        .secrets
        .read(&target.reconcile.namespace, &format!("{}-ssh-key", infrastructure.name_any()))
        .await?;
    let (managed, folder) = (secret.and_then(|mut it| it.remove("ssh-privatekey")), tempfile::tempdir()?);
    let path = folder.path().join("key");
    managed.iter().try_for_each(|key| private::write(&path, &String::from_utf8_lossy(&key.0)))?;
    let (key, mut ssh) = (managed.and(path.to_str()), Command::new("ssh"));
    ssh.args(options(&server, &user, key)?);
    if let Some((jump, door)) = jump.zip(door) {
        let quoted = options(&jump, &user, key)?
            .into_iter()
            .map(|it| format!("'{}'", it.replace('\'', r"'\''").replace('%', "%%")));
        ssh.arg(format!("-oProxyCommand=ssh {} -W '[%h]:%p' {door}", Vec::from_iter(quoted).join(" ")));
    }
    // Ctrl-C is for ssh. We have to outlive it, and remove the key.
    let _interrupts = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    let status = ssh.arg("--").arg(host).args(command).status().context("cannot run ssh; install OpenSSH's client")?;
    Ok(ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(255)))
}
