//! A server's user data, from a Secret.

use capo_api::condition::Reason;
use capo_render::user_data::encode;
use capo_runtime::{NotReady, Reconcile, Step};

/// The data as Nova takes it.
pub async fn user_data(reconcile: &Reconcile, secret: Option<&str>) -> Step<Option<String>> {
    let Some(name) = secret else { return Ok(None) };
    let fail =
        |cause: &str| NotReady::needs_user(Reason::InvalidBootstrapData, format!("bootstrap Secret {name}: {cause}"));
    let data =
        reconcile.context.secrets.read(&reconcile.namespace, name).await?.ok_or_else(|| fail("it does not exist"))?;
    let value = data.get("value").ok_or_else(|| fail("it has no key `value`"))?;
    let format = data.get("format").map(|format| String::from_utf8_lossy(&format.0));
    let encoded = encode(&value.0, format.as_deref()).map_err(|error| fail(&error.to_string()))?;
    Ok(Some(encoded).filter(|encoded| !encoded.is_empty()))
}
