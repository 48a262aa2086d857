//! The cloud controller manager and the Cinder CSI driver, with their configuration.

mod conf;
mod controller_manager;
mod csi;
mod images;
mod parts;

use base64::prelude::*;
use capo_api::cloud_provider::{CloudProvider, Mode};
use capo_api::digest;
use serde_json::{Value, json};

pub use self::conf::Cloud;
pub use self::controller_manager::default_image;
use crate::workload::{self, NAMESPACE};

/// The entry of the `clouds.yaml` that is sent.
pub const CLOUD_NAME: &str = "openstack";
/// The Secret's key for a random text, without which a checksum would let a reader test guesses at the password.
pub const SALT: &str = "salt";
/// Where every container finds the Secret.
const FOLDER: &str = "/etc/config";
/// In the workload cluster.
const SECRET: &str = "openstack-cloud-provider";

pub struct Provider<'a> {
    pub spec: &'a CloudProvider,
    /// Of the Secret and the ConfigMap in the management cluster, and of the hosted cloud controller manager.
    pub name: &'a str,
    /// The Cluster's name.
    pub cluster: &'a str,
    /// The name by which the cloud knows the cluster.
    pub unique_name: &'a str,
    pub cloud: Cloud<'a>,
    pub salt: &'a str,
}

/// What the programs depend on, and the configuration does not.
pub struct Size {
    /// Of Kubernetes.
    pub minor_version: u64,
    pub control_plane_machines: i32,
}

impl Provider<'_> {
    /// The files that hold no credential.
    fn public_files(&self) -> Vec<(&'static str, String)> {
        let ca = self.cloud.ca.map(|pem| ("ca.pem", pem.to_owned()));
        [("cloud.conf", conf::text(self.spec, &self.cloud))].into_iter().chain(ca).collect()
    }

    /// Each as a variable's name and its value, which can hold a password.
    fn proxies(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = self.spec.proxy.iter().flat_map(|proxy| [("HTTP_PROXY", &proxy.http), ("HTTPS_PROXY", &proxy.https)]);
        all.filter_map(|(name, url)| Some((name, capo_api::non_empty(url)?)))
    }

    fn secret_data(&self) -> Value {
        let private = [("clouds.yaml", self.cloud.clouds_yaml.into()), (SALT, self.salt.into())];
        let proxies = self.proxies().map(|(name, url)| (name, url.into()));
        self.public_files()
            .into_iter()
            .chain(private)
            .chain(proxies)
            .map(|(key, text)| (key, BASE64_STANDARD.encode(text)))
            .collect()
    }

    /// The programs read their files once, so this goes on their Pods.
    fn checksum(&self) -> Value {
        json!({"capo-rs.cluster.x-k8s.io/config-checksum": digest::of(&self.secret_data())})
    }

    /// The Secret and the ConfigMap for the management cluster. They have no namespace.
    pub fn configuration(&self) -> Vec<Value> {
        let public: Value = self.public_files().into_iter().collect();
        vec![
            workload::object("Secret", None, self.name, json!({"data": self.secret_data()})),
            workload::object("ConfigMap", None, self.name, json!({"data": public})),
        ]
    }

    /// What runs in the management cluster. These have no namespace.
    pub fn hosted(&self, size: &Size) -> Vec<Value> {
        if self.spec.mode == Mode::Hosted { controller_manager::hosted(self, size) } else { Vec::new() }
    }

    /// What goes to the workload cluster.
    pub fn workload(&self, size: &Size) -> Vec<Value> {
        let mut objects =
            if self.spec.mode == Mode::InCluster { controller_manager::in_cluster(self, size) } else { Vec::new() };
        objects.extend(self.spec.csi.iter().flat_map(|options| csi::objects(self, options, size)));
        if !objects.is_empty() {
            objects.insert(0, workload::object("Secret", Some(NAMESPACE), SECRET, json!({"data": self.secret_data()})));
        }
        objects
    }
}
