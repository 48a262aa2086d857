//! How long a table's transitions take, and so when to look for their ends.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// How often a watched table is polled while nothing in it is in transition.
pub(crate) const QUIET_INTERVAL: Duration = Duration::from_secs(30);
pub(crate) const BUSY_INTERVAL: Duration = Duration::from_secs(2);
/// Of each sort. The shortest counts, so that a few slow ones hold up no other.
const REMEMBERED: usize = 8;

/// Of the last transitions in a region, by collection and sort. Projects share them, since many hold only one cluster.
pub(crate) type Durations = Mutex<HashMap<(&'static str, &'static str), VecDeque<Duration>>>;

pub(crate) struct Transitions {
    collection: &'static str,
    /// By the resource's id.
    under_way: HashMap<String, Transition>,
    durations: Arc<Durations>,
}

struct Transition {
    sort: &'static str,
    began: Instant,
    /// When somebody was last known to wait for its end.
    awaited: Instant,
}

impl Transitions {
    pub fn new(collection: &'static str, durations: Arc<Durations>) -> Self {
        Self { collection, under_way: HashMap::new(), durations }
    }

    /// Notes that `id` is in the transition `now`, or in none. It was last seen at `looked`.
    pub fn note(&mut self, id: &str, now: Option<&'static str>, looked: Instant) {
        if self.under_way.get(id).map(|it| it.sort) == now {
            return;
        }
        if let Some(Transition { sort, began, .. }) = self.under_way.remove(id) {
            // It ended since the last look. If that is long ago, the next one is expected a little sooner.
            let took = looked.duration_since(began).max(began.elapsed() * 7 / 8);
            let mut all = self.durations.lock();
            let durations = all.entry((self.collection, sort)).or_default();
            durations.push_front(took);
            durations.truncate(REMEMBERED);
        }
        let began = Instant::now();
        self.under_way.extend(now.map(|sort| (id.into(), Transition { sort, began, awaited: began })));
        if self.under_way.is_empty() {
            self.under_way.shrink_to_fit();
        }
    }

    pub fn retain(&mut self, is_known: impl Fn(&str) -> bool) {
        self.under_way.retain(|id, _| is_known(id));
    }

    /// When the list after that of `polled` is due, for those who watch `ids`.
    pub fn due(&mut self, ids: &[String], polled: Instant) -> Instant {
        let now = Instant::now();
        let pauses = ids.iter().filter_map(|id| {
            let it = self.under_way.get_mut(id)?;
            // A volume is in use for as long as its server lives, which says nothing of how soon Nova lets it go.
            if now - it.awaited > QUIET_INTERVAL * 2 {
                it.began = now;
            }
            it.awaited = now;
            let usual =
                self.durations.lock().get(&(self.collection, it.sort)).and_then(|all| all.iter().min().copied());
            Some(pause(polled.duration_since(it.began), usual))
        });
        polled + pauses.fold(QUIET_INTERVAL, Duration::min)
    }
}

fn pause(lasted: Duration, usual: Option<Duration>) -> Duration {
    match usual {
        // Failures come early, so it is not left alone until then.
        Some(usual) if lasted < usual => (lasted / 2).max(BUSY_INTERVAL).min(usual - lasted),
        // The longer it is overdue, the less is gained by looking again soon.
        _ => ((lasted - usual.unwrap_or_default()) / 8).max(BUSY_INTERVAL),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Follows a transition of `seconds`. Returns the number of lists, and by how many seconds its end was seen late.
    async fn follow(transitions: &mut Transitions, sort: &'static str, seconds: u64) -> (usize, u64) {
        let (ids, end) = (["a".to_owned()], Instant::now() + Duration::from_secs(seconds));
        transitions.note("a", Some(sort), Instant::now());
        for lists in 1.. {
            let polled = Instant::now();
            tokio::time::sleep_until(transitions.due(&ids, polled)).await;
            if Instant::now() >= end {
                transitions.note("a", None, polled);
                return (lists, end.elapsed().as_secs());
            }
        }
        unreachable!()
    }

    #[tokio::test(start_paused = true)]
    async fn a_known_transition_is_seen_to_end_sooner_with_fewer_lists() {
        let transitions = &mut Transitions::new("servers", Arc::default());
        let first = follow(transitions, "build", 90).await;
        follow(transitions, "change", 5).await;
        let other_project = &mut Transitions::new("servers", transitions.durations.clone());
        let second = follow(other_project, "build", 90).await;
        assert!(second.0 * 3 < first.0 * 2 && second.1 < 2 && first.1 > 2, "{first:?} {second:?}");
    }

    #[tokio::test(start_paused = true)]
    async fn time_in_which_nobody_waited_does_not_slow_the_polls() {
        let transitions = &mut Transitions::new("volumes", Arc::default());
        for _ in 0..2 {
            transitions.note("a", Some("change"), Instant::now());
            tokio::time::sleep(Duration::from_secs(3600)).await;
            assert!(follow(transitions, "change", 1).await.1 < 2);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_unusual_one_is_not_missed_for_long() {
        let transitions = &mut Transitions::new("servers", Arc::default());
        follow(transitions, "build", 600).await;
        assert!(follow(transitions, "build", 30).await.1 <= 15);
        assert!(follow(transitions, "build", 3).await.1 <= 2);
        assert!(follow(transitions, "build", 3600).await.1 <= 30);
    }
}
