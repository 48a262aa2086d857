//! Kubernetes versions, and Kubernetes' rules for moving between them.

pub use semver::Version;

/// How many minor versions a kubelet may be behind its API server.
const KUBELET_SKEW: u64 = 3;

/// A version such as `v1.34.3`.
pub fn parse(text: &str) -> Option<Version> {
    Version::parse(text.strip_prefix('v')?).ok().filter(|version| version.major == 1)
}

/// Build metadata has no order.
pub fn is_older(a: &Version, b: &Version) -> bool {
    a.cmp_precedence(b).is_lt()
}

/// Why a control plane cannot go from one to the other.
pub fn bad_step(from: &Version, to: &Version) -> Option<String> {
    if is_older(to, from) {
        return Some(format!("v{to} would be a downgrade from v{from}"));
    }
    (to.minor - from.minor > 1)
        .then(|| format!("v{to} skips a minor version; go from v{from} to v1.{} first", from.minor + 1))
}

/// Why a worker cannot run beside the control plane.
pub fn bad_skew(worker: &Version, control_plane: &Version) -> Option<String> {
    if is_older(control_plane, worker) {
        return Some(format!("v{worker} is newer than the control plane's v{control_plane}"));
    }
    (control_plane.minor - worker.minor > KUBELET_SKEW).then(|| {
        format!("v{worker} is more than {KUBELET_SKEW} minor versions behind the control plane's v{control_plane}")
    })
}

/// Why an image that holds one version cannot run as another. kubeadm installs nothing.
pub fn bad_image(held: &str, wanted: &str) -> Option<String> {
    let minor = |text: &str| Some(parse(text).or(parse(&format!("{text}.0")))?.minor);
    (minor(held)? != minor(wanted)?).then(|| format!("holds Kubernetes {held}, and the version is {wanted}"))
}
