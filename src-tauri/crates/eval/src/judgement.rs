//! Whether a change would help on prompts that no check has yet.
//!
//! The checks stand for all such prompts, so the check is the unit and its repeats only sharpen its pass rate.

use serde::Serialize;

use crate::bound::{self, Forecast, TAIL, Z};

/// The difference, in percentage points, that does not matter unless the user says otherwise.
pub const DEFAULT_TOLERANCE: f64 = 5.0;
const MOST_CHECKS_FORESEEN: usize = 1_000_000;

/// What a comparison shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Better,
    Worse,
    NoDifference,
    TooFew,
}

/// A verdict, and the figures behind it. Gains and drops are differences between rates from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub verdict: Verdict,
    /// The verdict and what follows from it, in plain words.
    pub summary: String,
    pub gain: f64,
    /// At 95%. The test decides between better and worse.
    pub gain_interval: [f64; 2],
    /// Of the exact two-sided sign-flip test.
    pub p_by_check: f64,
    /// The largest drop that the interval does not rule out.
    pub unseen_drop: f64,
    /// About how many more checks would give a verdict, if they behaved like these.
    pub more_checks: Option<usize>,
    /// In percentage points.
    pub tolerance: f64,
}

impl Judgement {
    /// `changes` has, for each check, its pass rate afterwards less its pass rate before.
    pub fn of(changes: &[f64], tolerance: f64) -> Self {
        let p_by_check = sign_flip(changes);
        let gain = changes.iter().sum::<f64>() / changes.len().max(1) as f64;
        let gain_interval = bound::interval(changes);
        let verdict = match p_by_check < 0.05 {
            true if gain > 0.0 => Verdict::Better,
            true => Verdict::Worse,
            false if gain_interval.iter().all(|end| end.abs() * 100.0 <= tolerance) => Verdict::NoDifference,
            false => Verdict::TooFew,
        };
        let more_checks = (verdict == Verdict::TooFew).then(|| more_checks(changes, tolerance)).flatten();
        let unseen_drop = (-gain_interval[0]).max(0.0);
        let unseen = if unseen_drop > 0.0 {
            format!(" A drop of up to {} could have gone unseen.", points(unseen_drop))
        } else {
            String::new()
        };
        let summary = match (verdict, more_checks) {
            (Verdict::Better, _) => format!("Better, by about {}.", points(gain)),
            (Verdict::Worse, _) => format!("Worse, by about {}.", points(-gain)),
            (Verdict::NoDifference, _) => {
                format!("No difference beyond {}.{unseen}", points(tolerance / 100.0))
            }
            (Verdict::TooFew, Some(more)) => {
                format!("Too few checks to tell. It needs about {more} more.{unseen}")
            }
            (Verdict::TooFew, None) => format!("Too few checks to tell.{unseen}"),
        };
        Self { verdict, summary, gain, gain_interval, p_by_check, unseen_drop, more_checks, tolerance }
    }

    pub fn rules_out_a_drop(&self) -> bool {
        self.unseen_drop * 100.0 <= self.tolerance
    }
}

/// How many checks it takes to rule out a drop of `tolerance` points, if not one of them changes.
pub fn checks_to_rule_out(tolerance: f64) -> usize {
    (TAIL.ln() / (1.0 - tolerance / 100.0).ln()).ceil() as usize
}

fn points(rate: f64) -> String {
    let points = if rate < 0.1 { (rate * 1000.0).round() / 10.0 } else { (rate * 100.0).round() };
    format!("{points} point{}", if points == 1.0 { "" } else { "s" })
}

/// It foresees the sign-flip test by the normal approximation, with a correction for continuity.
fn more_checks(changes: &[f64], tolerance: f64) -> Option<usize> {
    if changes.iter().all(|&change| change == 0.0) {
        return Some(checks_to_rule_out(tolerance).saturating_sub(changes.len()).max(1));
    }
    let total = changes.iter().sum::<f64>().abs();
    let squares: f64 = changes.iter().map(|change| change * change).sum();
    let changed = changes.iter().filter(|&&change| change != 0.0).count();
    let step = changes.iter().map(|change| change.abs()).sum::<f64>() / changed as f64;
    let ends = [changes, &bound::negated(changes)].map(|side| Forecast::new(side, tolerance / 100.0));
    let decides = |&more: &usize| {
        let factor = 1.0 + more as f64 / changes.len() as f64;
        ends.iter().all(|end| end.rules_out(factor)) || total * factor - step > Z * (squares * factor).sqrt()
    };
    (5..MOST_CHECKS_FORESEEN).step_by(5).find(decides)
}

/// How often the changes would add up to as much, in either direction, if each had its sign by chance.
fn sign_flip(changes: &[f64]) -> f64 {
    fn gcd(a: usize, b: usize) -> usize {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    // Sixtieths are exact for up to six repeats. Rounding any others leaves the test valid.
    let size = |change: &f64| (change.abs() * 60.0).round() as usize;
    let unit = changes.iter().map(size).fold(0, gcd).max(1);
    let side = |is_gain: bool| -> usize {
        changes.iter().filter(|&&change| (change > 0.0) == is_gain).map(|change| size(change) / unit).sum()
    };
    // The chance of each total of the smaller side, up to the total that was seen.
    let mut odds = vec![0.0; side(true).min(side(false)) + 1];
    odds[0] = 1.0;
    for size in changes.iter().map(|change| size(change) / unit).filter(|&size| size > 0) {
        for total in (0..odds.len()).rev() {
            odds[total] = (odds[total] + total.checked_sub(size).map_or(0.0, |less| odds[less])) / 2.0;
        }
    }
    (2.0 * odds.iter().sum::<f64>()).min(1.0)
}

/// Wilson's interval for the mean of the checks' pass `rates`. Repeats count only as far as they disagree.
pub(crate) fn interval_by_check(rates: &[f64], trials: f64) -> [f64; 2] {
    let (checks, sum) = (rates.len() as f64, rates.iter().sum::<f64>());
    // A made-up failure and a made-up pass keep the variance above zero.
    let mean = (sum + 1.0) / (checks + 2.0);
    let variance = (rates.iter().map(|rate| rate * rate).sum::<f64>() + 1.0) / (checks + 2.0) - mean * mean;
    wilson(sum / checks, (checks * mean * (1.0 - mean) / variance).clamp(checks, trials))
}

pub(crate) fn wilson(rate: f64, count: f64) -> [f64; 2] {
    let middle = rate + Z * Z / (2.0 * count);
    let half = Z * (rate * (1.0 - rate) / count + Z * Z / (4.0 * count * count)).sqrt();
    [middle - half, middle + half].map(|end| (end / (1.0 + Z * Z / count)).clamp(0.0, 1.0))
}
