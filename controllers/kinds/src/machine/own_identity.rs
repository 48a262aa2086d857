//! A machine that has credentials of its own, which may be another user's and lead to another project.

use capo_api::cloud_provider::Mode;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::{OpenStackCluster, OpenStackMachine, non_empty};
use capo_resources::Scope;
use capo_runtime::{NotReady, Record, Step};

use crate::shared::resolve;
use crate::shared::server::Inherited;

/// For a new machine. Done if its Node can work, and then it inherits only what its user has.
pub async fn fit(
    scope: &Scope<'_>,
    object: &OpenStackMachine,
    cluster: &OpenStackCluster,
    inherited: &mut Inherited<'_>,
) -> Step {
    if cluster.spec.cloud_provider().is_some_and(|it| it.mode != Mode::ConfigOnly)
        && scope.require_location(&Record::of(cluster)?).is_err()
    {
        let problem = "leads to another project or region than the cluster's, where its cloud controller manager would not find the server and would delete the Node";
        return Err(NotReady::needs_user(Reason::InvalidSpec, Finding::error("spec.identityRef", problem)));
    }
    let name = inherited.ssh_key_name.filter(|_| non_empty(&object.spec.ssh_key_name).is_none());
    match resolve::key_pair(scope, "spec.sshKeyName", name).await {
        Err(why) if why.reason == Reason::ReferenceNotFound => {
            let note =
                "a key pair belongs to one user, so this machine does not get the cluster's; set spec.sshKeyName";
            scope.reconcile.warn_once("NoKeyPair", note);
            inherited.ssh_key_name = None;
            Ok(())
        }
        step => step,
    }
}
