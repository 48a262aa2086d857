//! Ways to combine steps.

pub use futures::join;

use crate::not_ready::Step;

/// Both values, or what stopped either.
pub fn both<A, B>(a: Step<A>, b: Step<B>) -> Step<(A, B)> {
    match (a, b) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (Err(a), Err(b)) => Err(a.and(b)),
        (Err(why), _) | (_, Err(why)) => Err(why),
    }
}

/// Runs steps side by side, and gives a tuple of their values. Unlike with `try_join!`, a failure of one never drops a
/// write that another has in flight.
#[macro_export]
macro_rules! all {
    ($($step:expr),+ $(,)?) => {
        $crate::Combine::combine($crate::join!($(Box::pin($step)),+))
    };
}

/// As [`both`], for a tuple of steps that have ended.
pub trait Combine {
    type Values;

    fn combine(self) -> Step<Self::Values>;
}

macro_rules! combine {
    ($a:ident $first:ident) => {
        impl<$a> Combine for (Step<$a>,) {
            type Values = ($a,);

            fn combine(self) -> Step<($a,)> {
                self.0.map(|$first| ($first,))
            }
        }
    };
    ($a:ident $first:ident $($b:ident $rest:ident)+) => {
        impl<$a, $($b),+> Combine for (Step<$a>, $(Step<$b>),+) {
            type Values = ($a, $($b),+);

            fn combine(self) -> Step<Self::Values> {
                let ($first, $($rest),+) = self;
                both($first, ($($rest,)+).combine()).map(|($first, ($($rest,)+))| ($first, $($rest),+))
            }
        }
        combine!($($b $rest)+);
    };
}
combine!(A a B b C c D d E e F f G g);

/// Runs `next` after `first`, and also if the cloud's policy forbids `first`: waiting would not change that.
pub fn then(first: impl Future<Output = Step>, next: impl Future<Output = Step>) -> impl Future<Output = Step> {
    let (first, next) = (Box::pin(first), Box::pin(next));
    async {
        match first.await {
            Err(why) if !why.is_forbidden => Err(why),
            first => both(first, next.await).map(drop),
        }
    }
}

/// As [`all!`], for any number of steps of one type.
pub fn each<T>(steps: impl IntoIterator<Item = impl Future<Output = Step<T>>>) -> impl Future<Output = Step<Vec<T>>> {
    let steps = futures::future::join_all(steps);
    async {
        let mut values = Ok(Vec::new());
        for step in steps.await {
            values = both(values, step).map(|(mut values, value)| {
                values.push(value);
                values
            });
        }
        values
    }
}
