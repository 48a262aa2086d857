//! Several runs as one figure.

use parking_lot::Mutex;

/// Three, unless `CAPO_BENCH_RUNS` says otherwise.
pub fn runs() -> std::ops::Range<usize> {
    0..std::env::var("CAPO_BENCH_RUNS").map_or(3, |count| count.parse().expect("CAPO_BENCH_RUNS is a number"))
}

/// What each run measured, by phase and unit.
#[derive(Default)]
pub struct Figures(Mutex<Vec<(String, &'static str, Vec<f64>)>>);

impl Figures {
    pub fn add<const N: usize>(&self, phase: &str, values: [(f64, &'static str); N]) {
        eprintln!("  {phase}: {}", values.map(|(value, unit)| format!("{} {unit}", rounded(value))).join("; "));
        let all = &mut *self.0.lock();
        for (value, unit) in values {
            match all.iter_mut().find(|it| it.0 == phase && it.1 == unit) {
                Some((.., earlier)) => earlier.push(value),
                None => all.push((phase.into(), unit, vec![value])),
            }
        }
    }

    /// The median of each, with the lowest and the highest.
    pub fn print(self, title: &str) {
        println!("{title}");
        for (phase, unit, mut values) in self.0.into_inner() {
            values.sort_by(f64::total_cmp);
            let [low, median, high] = [0, values.len() / 2, values.len() - 1].map(|index| rounded(values[index]));
            println!("  {phase:<24}{median:>8} {unit} ({low} to {high})");
        }
    }
}

fn rounded(value: f64) -> String {
    format!("{value:.*}", usize::from(value.fract() != 0.0 && value < 30.0))
}
