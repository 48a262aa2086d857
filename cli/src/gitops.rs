//! Whether a GitOps tool manages an object, and would undo an edit of it.

use kube::api::ObjectMeta;

/// Each tool, with how its labels, annotations and field managers begin.
const TOOLS: [(&str, &[&str]); 3] = [
    ("Flux", &["kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "kustomize-controller"]),
    ("Argo CD", &["argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "argocd-"]),
    ("Fleet", &["objectset.rio.cattle.io/id"]),
];

pub fn manager(meta: &ObjectMeta) -> Option<&'static str> {
    let keys = meta.labels.iter().chain(&meta.annotations).flat_map(|all| all.keys());
    let signs = Vec::from_iter(keys.chain(meta.managed_fields.iter().flatten().filter_map(|it| it.manager.as_ref())));
    TOOLS
        .iter()
        .find(|(_, starts)| signs.iter().any(|sign| starts.iter().any(|it| sign.starts_with(it))))
        .map(|it| it.0)
}
