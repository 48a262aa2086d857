//! A machine's bootstrap data.

use capo_api::capi::Machine;
use capo_api::condition::Reason;
use capo_api::given;
use capo_render::user_data;

use crate::reconcile::{Halt, Pass, Step};

pub fn secret_name(machine: &Machine) -> Step<&str> {
    given(&machine.spec.bootstrap.data_secret_name)
        .ok_or_else(|| Halt::waiting(Reason::WaitingForBootstrapData, "waiting for the Machine's bootstrap data"))
}

/// The data as Nova takes it.
pub async fn user_data(pass: &Pass, machine: &Machine) -> Step<Option<String>> {
    let name = secret_name(machine)?;
    let fail =
        |cause: &str| Halt::needs_user(Reason::InvalidBootstrapData, format!("bootstrap Secret {name}: {cause}"));
    let data = pass.context.secrets.read(&pass.namespace, name).await?.ok_or_else(|| fail("it does not exist"))?;
    let value = data.get("value").ok_or_else(|| fail("it has no key `value`"))?;
    let format = data.get("format").map(|format| String::from_utf8_lossy(&format.0));
    let encoded = user_data::encode(&value.0, format.as_deref()).map_err(|error| fail(&error.to_string()))?;
    Ok(Some(encoded).filter(|encoded| !encoded.is_empty()))
}
