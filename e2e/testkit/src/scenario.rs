//! The checks that every kind has to stand.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::json::{text, with};
use crate::kit::{Kinds, Kit};
use crate::world::{Fault, Snapshot};

/// Some objects that come, and then go.
pub struct Scenario {
    pub kinds: Kinds,
    /// What is there first, and stays.
    pub given: fn(&mut Kit),
    pub objects: Vec<Value>,
    /// Asserts what the objects have led to. Their conditions, and that nothing is doubled, are checked besides.
    pub verify: fn(&Kit),
}

/// Makes the standing checks of a function that returns a [`Scenario`] into tests.
#[macro_export]
macro_rules! standing_checks {
    ($scenario:expr) => {
        $crate::standing_checks!(
            $scenario;
            a_second_reconcile_writes_nothing
            a_crash_at_any_write_converges
            a_lost_reply_to_any_write_converges
            a_refusal_of_any_write_converges
            deletion_from_any_half_built_state_ends
        );
    };
    ($scenario:expr; $($check:ident)*) => {$(
        #[test]
        fn $check() {
            $scenario().$check();
        }
    )*};
}

/// A run with no fault.
struct Baseline {
    before: Snapshot,
    built: Snapshot,
    counts: [BTreeMap<String, usize>; 2],
    /// After each write of the creation, and of the deletion.
    steps: [Vec<Snapshot>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Create,
    Delete,
}

impl Scenario {
    pub fn built(&self) -> Kit {
        let mut kit = Kit::new(self.kinds);
        (self.given)(&mut kit);
        kit.apply(&self.objects);
        kit.settle();
        (self.verify)(&kit);
        assert_eq!(kit.complaints(), [""; 0]);
        kit
    }

    fn baseline(&self) -> Baseline {
        let mut kit = Kit::new(self.kinds);
        (self.given)(&mut kit);
        kit.settle();
        let (before, empty) = (kit.snapshot(), kit.counts());
        kit.apply(&self.objects);
        let (creation, built, full) = (kit.settle_in_steps(), kit.snapshot(), kit.counts());
        self.begin(&kit, Phase::Delete);
        let baseline = Baseline { before, built, counts: [full, empty], steps: [creation, kit.settle_in_steps()] };
        assert!(!baseline.steps[0].is_empty(), "the objects led to no write");
        self.finish(kit, &baseline, Phase::Delete, "no fault");
        baseline
    }

    /// What Cluster API owns is left for it to delete.
    fn begin(&self, kit: &Kit, phase: Phase) {
        let is_root =
            |object: &&Value| kit.get(object)["metadata"]["ownerReferences"] == object["metadata"]["ownerReferences"];
        match phase {
            Phase::Create => kit.apply(&self.objects),
            Phase::Delete => kit.delete(&self.objects.iter().filter(is_root).cloned().collect::<Vec<_>>()),
        }
    }

    fn finish(&self, mut kit: Kit, baseline: &Baseline, phase: Phase, after: &str) -> Kit {
        // A failing test shows its output, so this names the case whatever fails.
        println!("{phase:?}, after {after}");
        kit.settle();
        assert_eq!(kit.complaints(), [""; 0]);
        assert_eq!(kit.counts(), baseline.counts[phase as usize]);
        if phase == Phase::Create {
            (self.verify)(&kit);
        }
        kit
    }

    /// Neither in the same process, nor after a restart.
    pub fn a_second_reconcile_writes_nothing(&self) {
        let mut kit = self.built();
        let (writes, reconciles) = (kit.writes().len(), kit.reconciles());
        let ours = self.objects.iter().filter(|object| text(&object["kind"]).starts_with("OpenStack"));
        kit.apply(
            &ours.map(|it| with(kit.get(it), json!({"metadata": {"annotations": {"wake": "up"}}}))).collect::<Vec<_>>(),
        );
        kit.settle();
        assert!(kit.reconciles() > reconciles && kit.writes().len() == writes, "{:#?}", &kit.writes()[writes..]);
        kit.restart();
        kit.settle();
        assert!(kit.reconciles() > 0 && kit.writes().is_empty(), "{:#?}", kit.writes());
    }

    /// The write takes effect, and the process is gone before it hears of that.
    pub fn a_crash_at_any_write_converges(&self) {
        let baseline = self.baseline();
        for phase in [Phase::Create, Phase::Delete] {
            for (index, step) in baseline.steps[phase as usize].iter().enumerate() {
                self.finish(Kit::resume(self.kinds, step), &baseline, phase, &format!("a crash at write {index}"));
            }
        }
    }

    pub fn a_lost_reply_to_any_write_converges(&self) {
        self.at_each_write(Fault::LoseReply);
    }

    pub fn a_refusal_of_any_write_converges(&self) {
        self.at_each_write(Fault::Refuse(400));
    }

    fn at_each_write(&self, fault: Fault) {
        let baseline = self.baseline();
        for (phase, start) in [(Phase::Create, &baseline.before), (Phase::Delete, &baseline.built)] {
            for index in 0.. {
                let (kit, mut writes) = (Kit::resume(self.kinds, start), 0..);
                kit.set_rule(move |call| (call.is_write() && writes.next() == Some(index)).then_some(fault));
                self.begin(&kit, phase);
                match self.finish(kit, &baseline, phase, &format!("{fault:?} at write {index}")).writes().get(index) {
                    Some(call) => println!("  that was {} {}", call.method, call.path),
                    None => break,
                }
            }
        }
    }

    pub fn deletion_from_any_half_built_state_ends(&self) {
        let baseline = self.baseline();
        for (index, step) in baseline.steps[0].iter().enumerate() {
            let kit = Kit::resume(self.kinds, step);
            self.begin(&kit, Phase::Delete);
            self.finish(kit, &baseline, Phase::Delete, &format!("write {index} of the creation"));
        }
    }
}
