//! A server's user data, from a Secret.

use capo_api::OpenStackRestore;
use capo_api::condition::Reason;
use capo_render::restore::with_restore;
use capo_render::user_data::{encode, with_wait};
use capo_runtime::{NotReady, Reconcile, Step};

/// The script that a machine has to run if it starts its cluster anew, while that is being restored.
async fn restore_script(reconcile: &Reconcile, restore: &OpenStackRestore) -> Step<Vec<u8>> {
    let data =
        reconcile.context.secrets.follow(&reconcile.namespace, &restore.script_secret(), &reconcile.wake()).await?;
    let script = data.and_then(|mut data| data.remove("script"));
    script.map(|it| it.0).ok_or_else(|| NotReady::waiting(Reason::Restoring, "waiting for the restore's script"))
}

/// What comes before `kubeadm init`.
#[derive(Default)]
pub struct Prelude<'a> {
    pub restore: Option<&'a OpenStackRestore>,
    /// The host and the port to wait for.
    pub endpoint: Option<(&'a str, i32)>,
}

/// The data as Nova takes it.
pub async fn user_data(reconcile: &Reconcile, secret: Option<&str>, prelude: Prelude<'_>) -> Step<Option<String>> {
    let Some(name) = secret else { return Ok(None) };
    let fail =
        |cause: &str| NotReady::needs_user(Reason::InvalidBootstrapData, format!("bootstrap Secret {name}: {cause}"));
    let data =
        reconcile.context.secrets.read(&reconcile.namespace, name).await?.ok_or_else(|| fail("it does not exist"))?;
    let value = data.get("value").ok_or_else(|| fail("it has no key `value`"))?;
    let format = data.get("format").map(|format| String::from_utf8_lossy(&format.0));
    let mut data = value.0.clone();
    if let Some(restore) = prelude.restore {
        let script = restore_script(reconcile, restore).await?;
        data = with_restore(&String::from_utf8_lossy(&data), &script).map_or(data, String::into_bytes);
    }
    if let Some((host, port)) = prelude.endpoint {
        let cannot_wait = || NotReady::waiting(Reason::WaitingForLoadBalancer, "waiting for the cluster's endpoint");
        data = with_wait(&String::from_utf8_lossy(&data), host, port).ok_or_else(cannot_wait)?.into_bytes();
    }
    let encoded = encode(&data, format.as_deref()).map_err(|error| fail(&error.to_string()))?;
    Ok(Some(encoded).filter(|encoded| !encoded.is_empty()))
}
