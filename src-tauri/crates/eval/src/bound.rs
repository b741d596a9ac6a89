//! How far the mean change in a pass rate can be from what the checks showed, at any number of checks.
//!
//! This is Gaffke's bound. It adds one check that broke outright, gives all checks random weights, and takes a low
//! quantile of their mean. Where no check gains, that is the Clopper-Pearson bound on the share that break.

/// How often the true mean may lie beyond one end of a 95% interval.
pub(crate) const TAIL: f64 = 0.025;
/// The normal quantile for a 95% interval.
pub(crate) const Z: f64 = 1.959_964;
const HALVINGS: usize = 20;

/// The 95% interval for the mean of `changes`, each of which is from -1 to 1.
pub(crate) fn interval(changes: &[f64]) -> [f64; 2] {
    [lowest_mean(changes), -lowest_mean(&negated(changes))]
}

pub(crate) fn negated(changes: &[f64]) -> Vec<f64> {
    changes.iter().map(|change| -change).collect()
}

pub(crate) fn lowest_mean(changes: &[f64]) -> f64 {
    let mut ruled_out = -1.0;
    let mut possible = 1.0;
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(ruled_out, possible);
        if chance_below(changes, middle) <= TAIL { ruled_out = middle } else { possible = middle }
    }
    ruled_out
}

/// The chance that the weighted mean is under `mean`. The weights are exponential, so this is a race between the
/// changes above `mean` and those below it, in which one term runs out at a time.
fn chance_below(changes: &[f64], mean: f64) -> f64 {
    let distances = || changes.iter().chain(&[-1.0]).map(|change| change - mean);
    let below: Vec<_> = distances().filter(|&distance| distance < 0.0).map(f64::abs).collect();
    // The chance that the terms above so far run out first, for each number of terms below.
    let mut chances = vec![1.0; below.len()];
    for above in distances().filter(|&distance| distance > 0.0) {
        let mut with_fewer = 0.0;
        for (chance, below) in chances.iter_mut().zip(&below) {
            *chance = (below * *chance + above * with_fewer) / (above + below);
            with_fewer = *chance;
        }
    }
    chances.last().copied().unwrap_or_default()
}

/// Foresees whether more checks that change like these would rule out a drop, by the Cornish-Fisher expansion.
pub(crate) struct Forecast {
    drop: f64,
    /// The sums of the first three powers of each change's distance from the drop.
    powers: [f64; 3],
}

impl Forecast {
    pub(crate) fn new(changes: &[f64], drop: f64) -> Self {
        let sum = |power| changes.iter().map(|change| (change + drop).powi(power)).sum();
        Self { drop, powers: [1, 2, 3].map(sum) }
    }

    /// With `factor` times as many checks.
    pub(crate) fn rules_out(&self, factor: f64) -> bool {
        let sum = |power: usize| self.powers[power - 1] * factor + (self.drop - 1.0).powi(power as i32);
        sum(1) - Z * sum(2).sqrt() + (Z * Z - 1.0) / 3.0 * sum(3) / sum(2) >= 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(checks: usize, fixed: usize, broken: usize) -> Vec<f64> {
        [vec![1.0; fixed], vec![-1.0; broken], vec![0.0; checks - fixed - broken]].concat()
    }

    #[test]
    fn without_gains_it_is_the_clopper_pearson_bound() {
        for (checks, broken, known) in [(72, 0, 0.049_944), (10, 2, 0.556_095), (100, 5, 0.112_835)] {
            let drop = -lowest_mean(&changes(checks, 0, broken));
            assert!((drop - known).abs() < 1e-5, "{broken} of {checks}: {drop}");
        }
    }

    /// It adds up the chance of every outcome that passes, for each share of checks that a rewrite fixes.
    #[test]
    fn a_true_drop_of_the_tolerance_passes_at_most_one_time_in_forty() {
        for (checks, drop) in [(54, 0.05), (72, 0.05), (110, 0.05), (200, 0.05), (36, 0.1), (90, 0.1)] {
            // For each number of fixed checks, how many broken ones it takes to fail. One more fixed never lowers it.
            let mut broken = 0;
            let failing = (0..=checks).map(|fixed| {
                while fixed + broken <= checks && chance_below(&changes(checks, fixed, broken), -drop) <= TAIL
                {
                    broken += 1;
                }
                broken.min(checks - fixed + 1)
            });
            let failing: Vec<_> = failing.collect();
            let ln_factorials: Vec<f64> =
                (0..=checks).map(|count| (1..=count).map(|term| (term as f64).ln()).sum()).collect();
            let passing = |fixes: f64| -> f64 {
                let term = |count: usize, share: f64| count as f64 * share.ln() - ln_factorials[count];
                let chance = |fixed: usize, broken: usize| {
                    let same = term(checks - fixed - broken, 1.0 - 2.0 * fixes - drop);
                    (ln_factorials[checks] + term(fixed, fixes) + term(broken, fixes + drop) + same).exp()
                };
                (0..=checks)
                    .map(|fixed| (0..failing[fixed]).map(|lost| chance(fixed, lost)).sum::<f64>())
                    .sum()
            };
            let worst = (0..90).map(|step| passing(1e-12 + f64::from(step) * 0.005)).fold(0.0, f64::max);
            println!("{checks} checks, a drop of {drop}: {worst:.4}");
            assert!(worst <= TAIL, "{checks} checks: {worst}");
            assert!(checks == 54 || worst > TAIL / 2.0, "{checks} checks: {worst} is needlessly strict");
        }
    }

    #[test]
    fn it_holds_where_repeats_make_a_change_a_fraction() {
        let mut random = fastrand::Rng::with_seed(2026);
        // Of every 60 checks, four lose a third, three lose two thirds and one gains a third: a drop of 5 points.
        let mut change = || match random.usize(..60) {
            0..4 => -1.0 / 3.0,
            4..7 => -2.0 / 3.0,
            7 => 1.0 / 3.0,
            _ => 0.0,
        };
        let draws = (0..2000).map(|_| Vec::from_iter((0..150).map(|_| change())));
        assert!(draws.filter(|changes| chance_below(changes, -0.05) <= TAIL).count() <= 50);
    }
}
