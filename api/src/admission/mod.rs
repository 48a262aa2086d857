//! What the validating webhook refuses. Creating one of CAPO's kinds fails only where it would with CAPO; other
//! findings are warnings.

mod blueprint;
mod edits;
mod meaning;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::meaning::fixed_of_machine as fixed_machine_meaning;
use crate::blueprint::BlueprintSpec;
use crate::capi::TOPOLOGY_DRY_RUN_ANNOTATION;
use crate::cluster::ClusterSpec;
use crate::finding::Findings;
use crate::ip_pool::IpPoolSpec;
use crate::machine::MachineSpec;
use crate::region::RegionSpec;
use crate::server::ServerSpec;
use crate::validate;

/// A create or an update, with the object in its stored version.
pub struct Review<'a> {
    pub kind: &'a str,
    pub object: &'a Value,
    /// `None` for a create.
    pub before: Option<&'a Value>,
    pub dry_run: bool,
}

impl Review<'_> {
    /// The warnings, or why the request is refused.
    pub fn decide(&self) -> Result<Findings, Findings> {
        // Nothing may stand in the way of a finalizer's removal.
        if self.before.is_some_and(|before| before.get("spec") == self.object.get("spec")) {
            return Ok(Findings::default());
        }
        let is_template = self.kind.ends_with("Template");
        let root = if is_template { "/spec/template/spec" } else { "/spec" };
        // ClusterClass tries each template change as a dry run, to learn whether it needs a new template.
        let probing = self.dry_run && self.object["metadata"]["annotations"].get(TOPOLOGY_DRY_RUN_ANNOTATION).is_some();
        let before = self.before.filter(|_| !(probing && (is_template || self.kind == "OpenStackServer")));

        let mut refused = Findings::default();
        let warnings = match self.kind {
            "OpenStackCluster" | "OpenStackClusterTemplate" => self.cluster(root, before, &mut refused)?,
            "OpenStackBlueprint" => self.blueprint(&mut refused)?,
            "OpenStackRegion" => read::<RegionSpec>(self.object, root)?.settings().map(|_| Findings::default())?,
            "OpenStackIPPool" => read::<IpPoolSpec>(self.object, root)?.addresses().map(|_| Findings::default())?,
            "OpenStackServer" => self.server(root, before, &mut refused, |spec: &ServerSpec| spec.as_machine())?,
            _ => self.server(root, before, &mut refused, MachineSpec::clone)?,
        };
        let placed = |found: Findings| found.under(if is_template { "spec.template.spec" } else { "spec" });
        placed(refused).into_result().map(|()| placed(warnings))
    }

    fn blueprint(&self, refused: &mut Findings) -> Result<Findings, Findings> {
        let (spec, name): (BlueprintSpec, _) = (read(self.object, "/spec")?, self.object["metadata"]["name"].as_str());
        refused.0.extend(validate::blueprint(name.unwrap_or_default(), &spec).err().unwrap_or_default().0);
        let has_cluster =
            |before: &&Value| before["metadata"]["annotations"].get(crate::annotation::GENERATED).is_some();
        if let Some(before) = self.before.filter(has_cluster) {
            let status = read(before, "/status").unwrap_or_default();
            refused.0.extend(blueprint::edit(&read(before, "/spec")?, &spec, &status).err().unwrap_or_default().0);
        } else if self.object["metadata"]["annotations"].get(crate::annotation::GENERATED).is_none() {
            refused.0.extend(validate::families(&spec, &[]).0);
        }
        let mut warnings = validate::unreachable(&spec);
        warnings.add_under("spec.infrastructure", validate::unused(&spec.cluster_spec()).into_result());
        Ok(warnings)
    }

    fn cluster(&self, root: &str, before: Option<&Value>, refused: &mut Findings) -> Result<Findings, Findings> {
        let spec: ClusterSpec = read(self.object, root)?;
        validate::rules(&spec).for_each(|(path, rule)| validate::single_remote(refused, &path, rule));
        if let Some(before) = before {
            let status = before.get("status").and_then(|status| serde_json::from_value(status.clone()).ok());
            let is_template = self.kind.ends_with("Template");
            let before: ClusterSpec = read(before, root)?;
            edits::cluster(refused, &before, &spec, &status.unwrap_or_default(), is_template);
            // A subnet cannot be taken out again, so a new one has to be right.
            if spec.managed_subnets.len() > before.managed_subnets.len() {
                crate::subnet::check(refused, &spec.managed_subnets, crate::non_empty(&spec.network_cidr));
            }
        }
        // A template is incomplete until it is patched, and an outside manager needs none of our fields.
        let ours = self.kind == "OpenStackCluster"
            && self.object["metadata"]["annotations"].get(crate::capi::MANAGED_BY_ANNOTATION).is_none();
        spec.cloud_provider().inspect(|provider| provider.check(refused));
        // It is read on deletion, when nothing is validated any more.
        spec.cleanup.as_ref().filter(|_| ours).inspect(|cleanup| validate::cleanup(refused, cleanup, &spec));
        if ours {
            validate::networking(refused, &spec);
        }
        let chosen = spec.region().is_some() && spec.identity_ref.region.is_some();
        refused.require(!chosen, "spec.identityRef.region", "the OpenStackRegion's regionName decides");
        let mut warnings = validate::unused(&spec);
        warnings.0.extend(validate::cluster(&spec).err().filter(|_| ours).unwrap_or_default().0);
        Ok(warnings)
    }

    fn server<S: DeserializeOwned + serde::Serialize>(
        &self,
        root: &str,
        before: Option<&Value>,
        refused: &mut Findings,
        as_machine: impl Fn(&S) -> MachineSpec,
    ) -> Result<Findings, Findings> {
        let given: S = read(self.object, root)?;
        let spec = as_machine(&given);
        validate::contradictions(refused, &spec);
        if let Some(before) = before {
            let before: S = read(before, root)?;
            let whole = |it: &S| edits::ServerView { spec: as_machine(it), all: serde_json::json!(it) };
            edits::server(refused, &whole(&before), &whole(&given), self.kind.ends_with("Template"));
        }
        let mut warnings = validate::machine(&spec, &[]).err().unwrap_or_default();
        // A machine that arrives with its server, as in a move, creates nothing.
        warnings
            .0
            .extend(validate::creatable(&spec).err().filter(|_| spec.provider_id.is_none()).unwrap_or_default().0);
        Ok(warnings)
    }
}

fn read<T: DeserializeOwned>(object: &Value, root: &str) -> Result<T, Findings> {
    T::deserialize(object.pointer(root).unwrap_or(&Value::Null))
        .map_err(|error| crate::finding::Finding::error("spec", error).into())
}
