//! Bounds the reconciles under way, which hold most of a large fleet's memory after a restart.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::weak_map::WeakMap;

const FOR_EACH_CLUSTER: usize = 16;
const STARTING: usize = 32;
/// A reconcile that takes longer is waiting for something, and no longer counts against other clusters' reconciles.
const START: Duration = Duration::from_millis(100);

pub struct ConcurrencyLimiter {
    starting: Semaphore,
    clusters: WeakMap<Semaphore>,
}

impl Default for ConcurrencyLimiter {
    fn default() -> Self {
        Self { starting: Semaphore::new(STARTING), clusters: WeakMap::default() }
    }
}

impl ConcurrencyLimiter {
    /// Calls `reconcile` once it is admitted. `cluster` is a key for the objects that wait for the same cloud.
    pub async fn run<F: Future>(&self, cluster: &str, reconcile: impl FnOnce() -> F) -> F::Output {
        let own: Arc<Semaphore> = self.clusters.get(cluster, || Semaphore::new(FOR_EACH_CLUSTER));
        let (_own, starting) = (own.acquire().await, self.starting.acquire().await);
        let mut reconcile = Box::pin(reconcile());
        match tokio::time::timeout(START, &mut reconcile).await {
            Ok(done) => done,
            Err(_) => {
                drop(starting);
                reconcile.await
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
        let (limiter, started) = (ConcurrencyLimiter::default(), AtomicUsize::new(0));
        let hang = || {
            started.fetch_add(1, Ordering::Relaxed);
            std::future::pending::<()>()
        };
        let hanging =
            futures::future::join_all((0..29).flat_map(|_| ["a", "b", "c"]).map(|name| limiter.run(name, hang)));
        let last = async {
            while started.load(Ordering::Relaxed) < 3 * FOR_EACH_CLUSTER {
                tokio::task::yield_now().await;
            }
            limiter.run("d", || async { started.load(Ordering::Relaxed) }).await
        };
        tokio::select! {
            _ = hanging => unreachable!(),
            count = last => assert_eq!(count, 3 * FOR_EACH_CLUSTER),
        }
    }
}
