//! Bounds the reconciles under way, which hold most of a large fleet's memory, and their requests to the API server.

use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::weak_map::WeakMap;

const FOR_EACH_CLUSTER: usize = 16;
const STARTING: usize = 32;
/// A reconcile that takes longer is waiting for something, and no longer counts against other clusters' reconciles.
const START: Duration = Duration::from_millis(100);
/// The API server lets all ServiceAccounts together have some 250. Whoever takes them all starves Cluster API, and the Lease.
const REQUESTS: usize = 32;

pub struct ConcurrencyLimiter {
    starting: Semaphore,
    clusters: WeakMap<Semaphore>,
    requests: Arc<Semaphore>,
}

impl Default for ConcurrencyLimiter {
    fn default() -> Self {
        let requests = Semaphore::new(REQUESTS).into();
        Self { starting: Semaphore::new(STARTING), clusters: WeakMap::default(), requests }
    }
}

impl ConcurrencyLimiter {
    /// A client whose requests take turns. A watch counts only until it has begun.
    pub(crate) fn limit(&self, client: Client) -> Client {
        let (requests, namespace) = (self.requests.clone(), client.default_namespace().to_owned());
        let send = move |request| {
            let (requests, client) = (requests.clone(), client.clone());
            async move {
                let _turn = requests.acquire().await;
                client.send(request).await
            }
        };
        Client::new(tower::service_fn(send), namespace)
    }

    /// Calls `reconcile` once it is admitted. `cluster` is a key for the objects that wait for the same cloud.
    pub(crate) async fn run<F: Future>(&self, cluster: &str, reconcile: impl FnOnce() -> F) -> F::Output {
        let own: Arc<Semaphore> = self.clusters.get(cluster, || Semaphore::new(FOR_EACH_CLUSTER));
        let (_own, starting) = (own.acquire().await, self.starting.acquire().await);
        let mut reconcile = Box::pin(reconcile());
        loop {
            match timeout(START, &mut reconcile).await {
                Ok(done) => return done,
                // More reconciles would only wait for the API server too.
                Err(_) if self.requests.available_permits() == 0 => {}
                Err(_) => break,
            }
        }
        drop(starting);
        reconcile.await
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use kube::client::Body;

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

    #[tokio::test(start_paused = true)]
    async fn a_slow_api_server_gets_few_requests_at_once_and_few_reconciles_wait_for_it() {
        let (limiter, sent, started) =
            (ConcurrencyLimiter::default(), Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
        let count = sent.clone();
        let server = tower::service_fn(move |_| {
            count.fetch_add(1, Ordering::Relaxed);
            async {
                tokio::time::sleep(Duration::from_secs(10)).await;
                Ok::<_, Infallible>(http::Response::new(Body::empty()))
            }
        });
        let client = limiter.limit(Client::new(server, "default"));
        let request = || client.send(http::Request::new(Body::empty()));
        let reconcile = || {
            started.fetch_add(1, Ordering::Relaxed);
            futures::future::try_join(request(), request())
        };
        let names = Vec::from_iter((0..300).map(|index| index.to_string()));
        let mut all = futures::future::try_join_all(names.iter().map(|name| limiter.run(name, reconcile)));
        assert!(timeout(Duration::from_secs(9), &mut all).await.is_err());
        assert_eq!((sent.load(Ordering::Relaxed), started.load(Ordering::Relaxed)), (REQUESTS, STARTING));
        all.await.unwrap();
        assert_eq!(sent.load(Ordering::Relaxed), 600);
    }
}
