//! OpenStackClusterIdentity. It has no controller, and only lends its Secret.

use capo_api::OpenStackClusterIdentity;
use capo_runtime::Controllers;

use crate::shared::identity;

pub fn setup(controllers: &mut Controllers) {
    controllers.lends_secret(|_, it: &OpenStackClusterIdentity| Some(identity::secret_name(&it.spec.secret_ref)));
}
