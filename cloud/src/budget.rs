//! How fast one project's requests may leave.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};

use crate::error::{Cause, Error, Result};

const IN_FLIGHT: usize = 8;
/// A longer pause is left to the caller, who can requeue.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Budget {
    spacing: Duration,
    in_flight: Semaphore,
    /// When the next request may leave.
    next: Mutex<Instant>,
    /// The cloud's last 429, and when its pause ends.
    throttled: Mutex<Option<(Error, Instant)>>,
}

impl Budget {
    pub fn new(per_second: u32) -> Self {
        Self {
            spacing: Duration::from_secs(1) / per_second.max(1),
            in_flight: Semaphore::new(IN_FLIGHT),
            next: Mutex::new(Instant::now()),
            throttled: Mutex::default(),
        }
    }

    /// Waits for a turn. Turns are evenly spaced, so no second holds more than the rate.
    pub async fn turn(&self) -> Result<Option<SemaphorePermit<'_>>> {
        let permit = self.in_flight.acquire().await.ok();
        let mut earliest = Instant::now();
        if let Some((error, until)) = &*self.throttled.lock() {
            let left = until.saturating_duration_since(earliest);
            if left > LONGEST_WAIT {
                return Err(Error { cause: Cause::Throttled(left), ..error.clone() });
            }
            earliest += left;
        }
        let turn = {
            let mut next = self.next.lock();
            let turn = earliest.max(*next);
            *next = turn + self.spacing;
            turn
        };
        sleep_until(turn).await;
        Ok(permit)
    }

    /// Holds back the whole project after a 429.
    pub fn pause(&self, error: &Error, pause: Duration) {
        *self.throttled.lock() = Some((error.clone(), Instant::now() + pause));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn turns_keep_to_the_rate() {
        let (budget, began) = (Budget::new(20), Instant::now());
        futures::future::join_all((0..41).map(|_| async { drop(budget.turn().await.unwrap()) })).await;
        assert_eq!(began.elapsed(), Duration::from_secs(2));
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_pause_is_handed_back_and_a_short_one_is_waited_out() {
        let (budget, began) = (Budget::new(20), Instant::now());
        budget.pause(&Error::new(Cause::Refused, "slow down"), Duration::from_secs(30));
        assert_eq!(budget.turn().await.unwrap_err().cause, Cause::Throttled(Duration::from_secs(30)));
        tokio::time::advance(Duration::from_secs(29)).await;
        drop(budget.turn().await.unwrap());
        assert_eq!(began.elapsed(), Duration::from_secs(30));
    }
}
