//! Bounds the passes under way, which hold most of a large fleet's memory after a restart.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::context::Shared;

const FOR_EACH_CLUSTER: usize = 16;
const YOUNG: usize = 32;
/// A pass that takes longer is waiting for something, and no longer counts against other clusters' passes.
const YOUTH: Duration = Duration::from_millis(100);

pub struct Gate {
    young: Semaphore,
    clusters: Shared<Semaphore>,
}

impl Default for Gate {
    fn default() -> Self {
        Self { young: Semaphore::new(YOUNG), clusters: Shared::default() }
    }
}

impl Gate {
    /// Calls `pass` once it is admitted. `cluster` is a key for the objects that wait for the same cloud.
    pub async fn run<F: Future>(&self, cluster: &str, pass: impl FnOnce() -> F) -> F::Output {
        let own: Arc<Semaphore> = self.clusters.get(cluster, || Semaphore::new(FOR_EACH_CLUSTER));
        let (_own, young) = (own.acquire().await, self.young.acquire().await);
        let mut pass = Box::pin(pass());
        match tokio::time::timeout(YOUTH, &mut pass).await {
            Ok(done) => done,
            Err(_) => {
                drop(young);
                pass.await
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[tokio::test]
    async fn clusters_that_hang_are_bounded_and_hold_up_no_other() {
        let (gate, begun) = (Gate::default(), AtomicUsize::new(0));
        let hang = || {
            begun.fetch_add(1, Ordering::Relaxed);
            std::future::pending::<()>()
        };
        let hanging = futures::future::join_all((0..29).flat_map(|_| ["a", "b", "c"]).map(|name| gate.run(name, hang)));
        let last = async {
            while begun.load(Ordering::Relaxed) < 3 * FOR_EACH_CLUSTER {
                tokio::task::yield_now().await;
            }
            gate.run("d", || async { begun.load(Ordering::Relaxed) }).await
        };
        tokio::select! {
            _ = hanging => unreachable!(),
            count = last => assert_eq!(count, 3 * FOR_EACH_CLUSTER),
        }
    }
}
