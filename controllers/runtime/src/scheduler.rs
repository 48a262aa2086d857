//! Starts an object's reconcile when it is woken or due, and never beside another of the same object.

use std::collections::HashSet;
use std::pin::pin;
use std::time::Duration;

use capo_cloud::Instant;
use futures::channel::mpsc::unbounded;
use futures::stream::{self, FuturesUnordered};
use futures::{FutureExt, Stream, StreamExt};
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use tokio_util::sync::CancellationToken;

use crate::store::Key;

const AFTER_PANIC: Duration = Duration::from_secs(60);

/// `start` gives the reconcile of an object that exists, which says when the next is due. After `stop`, those under way finish.
pub async fn run<F>(woken: impl Stream<Item = Key>, start: impl Fn(Key) -> Option<F>, stop: &CancellationToken)
where
    F: Future<Output = Option<Duration>> + Send + 'static,
{
    let after = |key, delay| ScheduleRequest { message: key, run_at: Instant::now() + delay };
    let (requeue, requeued) = unbounded();
    let mut due = pin!(scheduler(stream::select(woken.map(|key| after(key, Duration::ZERO)), requeued)));
    let (mut running, mut tasks) = (HashSet::<Key>::new(), FuturesUnordered::new());
    loop {
        let mut free = due.as_mut().hold_unless(|key| !running.contains(key));
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some((key, ended)) = tasks.next() => {
                running.remove::<Key>(&key);
                let next = Result::unwrap_or_else(ended, |error| {
                    tracing::error!(%error, object = &*key, "a reconcile panicked");
                    Some(AFTER_PANIC)
                });
                _ = next.map(|delay| requeue.unbounded_send(after(key, delay)));
            }
            Some(key) = free.next() => {
                if let Some(reconcile) = start(key.clone()) {
                    running.insert(key.clone());
                    // Its own task, so that a panic ends this reconcile and nothing else.
                    tasks.push(tokio::spawn(reconcile).map(|ended| (key, ended)));
                }
            }
        }
    }
    tasks.count().await;
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parking_lot::Mutex;
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn wake_ups_during_a_reconcile_cause_one_more_and_a_panic_is_retried() {
        let ((wake, woken), stop, began) = (unbounded::<Key>(), CancellationToken::new(), Instant::now());
        let starts = Arc::new(Mutex::new(Vec::new()));
        let start = |_| {
            starts.lock().push(began.elapsed().as_secs());
            let count = starts.lock().len();
            Some(async move {
                sleep(Duration::from_secs(10)).await;
                assert_ne!(count, 3);
                Some(Duration::from_secs(100))
            })
        };
        let script = async {
            for pause in [1, 1, 193] {
                wake.unbounded_send("n/a".into()).unwrap();
                sleep(Duration::from_secs(pause)).await;
            }
            stop.cancel();
        };
        tokio::join!(run(woken, start, &stop), script);
        assert_eq!((&*starts.lock(), began.elapsed().as_secs()), (&vec![0, 10, 120, 190], 200));
    }
}
