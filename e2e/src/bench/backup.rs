//! The time and the memory that a backup takes, from a real etcd to the lab's Swift and to S3.

use std::time::Instant;

use capo_backup::agent::{Saving, Trust};
use capo_backup::key::Key;
use capo_backup::s3::Folder;
use capo_backup::store::{Place, Store};
use capo_backup::swift::Container;
use capo_cloud::{Clouds, direct, local};

use crate::figures::{Figures, runs};
use crate::support::stores::{OwnEtcd, start_s3};
use crate::support::*;

const PEAK_KIB: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

pub async fn run(binary: &str) {
    let (folder, (endpoint, _server)) = (lab::state("tmp/bench-backup"), start_s3());
    let (etcd, clouds) =
        (OwnEtcd::start(&folder), Clouds::new(Default::default(), &prometheus::Registry::new()).unwrap());
    let project = clouds.connect(&local::credentials(None, &std::env::vars().collect()).unwrap()).await.unwrap();
    let account = direct::swift_account(&project).await.unwrap().unwrap();
    let container = Container::create(&account, "bench", "", "key".into()).await.unwrap();
    let (word, secret_key) = (|| String::from("lab"), cloud::PASSWORD.into());
    let bucket = Folder { endpoint, bucket: word(), region: word(), prefix: word(), access_key: word(), secret_key };
    let stores = [("Swift", Place::Swift(container)), ("S3", Place::S3(bucket))]
        .map(|(name, place)| (name, Store { http: account.http.clone(), place }));
    let figures = Figures::default();
    for sizes in [0..200, 200..2048] {
        etcd.fill(sizes.clone()).await;
        for (name, store) in runs().flat_map(|_| &stores) {
            let (place, recipient) = (store.for_machines().unwrap(), Key::generate().recipient());
            let settings = Saving {
                place,
                trust: Trust::default(),
                recipient,
                etcd: etcd.access.clone(),
                description: Default::default(),
            };
            let (path, began) = (folder.join("settings"), Instant::now());
            std::fs::write(&path, json!(settings).to_string()).unwrap();
            let peak = lab::run(
                &[&lab::env("OPENSTACK_LAB_PYTHON"), "-c", PEAK_KIB, binary, "agent", "save", path.to_str().unwrap()],
                "",
            )
            .await;
            let (took, peak) = (began.elapsed().as_secs_f64(), peak.trim().parse::<f64>().unwrap() / 1024.0);
            figures.add(&format!("{} MiB to {name}", sizes.end), [(took, "s"), (peak, "MiB at the peak")]);
        }
    }
    figures.print("Backups");
    stores[0].1.destroy().await.unwrap();
    std::fs::remove_dir_all(folder).unwrap();
}
