//! Several runs as one figure.

pub const RUNS: usize = 3;

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median, and the lowest and the highest.
pub fn spread(values: impl IntoIterator<Item = f64> + Clone, decimals: usize) -> String {
    let [low, high] = [f64::min, f64::max].map(|pick| values.clone().into_iter().reduce(pick).unwrap());
    format!("{:.decimals$} ({low:.decimals$} to {high:.decimals$})", median(values))
}
