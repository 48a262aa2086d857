//! The benchmark. It drives a provider through the Kubernetes API alone, in a management cluster of its own.

mod backup;
mod blueprints;
mod cluster;
mod critical_path;
mod figures;
mod fleet;
mod handover;
mod listing;
mod on_the_lab;
mod provider;
mod scale;
#[path = "../support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;

#[tokio::main]
async fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["lab", configuration, binary] => on_the_lab::run(configuration, binary).await,
        ["scale", configuration, binary, clusters] => {
            scale::run(configuration, binary, clusters.parse().unwrap()).await
        }
        ["clusters", configuration, binary, clusters] => {
            listing::run(configuration, binary, clusters.parse().unwrap()).await
        }
        ["cluster", configuration, binary, ref forms @ ..] => cluster::run(configuration, binary, forms).await,
        ["blueprints", configuration, binary, size] => {
            blueprints::run(configuration, binary, size.parse().unwrap()).await
        }
        ["handover"] => handover::run().await,
        ["backup", binary] => backup::run(binary).await,
        _ => panic!("run this through hack/bench"),
    }
}
