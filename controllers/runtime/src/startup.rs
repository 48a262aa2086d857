//! Starts reconciles a few at a time. All at once, a large fleet's first reconciles would take more memory than its objects.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::oneshot;

const AT_ONCE: usize = 32;
/// A reconcile that takes longer gives up its place, so that a cloud that hangs stops no other's.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct StartupLimiter<K>(Mutex<HashMap<K, oneshot::Sender<()>>>);

impl<K: Clone + Eq + Hash> StartupLimiter<K> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// Calls `start` for each key, as earlier ones have [`ended`](Self::ended).
    pub async fn run(&self, keys: impl Iterator<Item = K>, start: impl Fn(K)) {
        let one = async |key: K| {
            let (sender, ended) = oneshot::channel();
            self.0.lock().insert(key.clone(), sender);
            start(key.clone());
            _ = tokio::time::timeout(PATIENCE, ended).await;
            self.ended(&key);
        };
        stream::iter(keys).for_each_concurrent(AT_ONCE, &one).await;
    }

    pub fn ended(&self, key: &K) {
        self.0.lock().remove(key);
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::pin::pin;

    use futures::poll;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_reconcile_starts_when_another_has_ended_or_is_overdue() {
        let (limiter, started) = (StartupLimiter::new(), Cell::new(0));
        let mut run = pin!(limiter.run(0..100, |_| started.set(started.get() + 1)));
        let mut started_by_now = async || {
            for _ in 0..10 {
                _ = poll!(&mut run);
                tokio::task::yield_now().await;
            }
            started.get()
        };
        assert_eq!(started_by_now().await, AT_ONCE);
        limiter.ended(&3);
        assert_eq!(started_by_now().await, AT_ONCE + 1);
        tokio::time::advance(PATIENCE).await;
        assert_eq!(started_by_now().await, 2 * AT_ONCE + 1);
    }
}
