//! A spending cap that holds. A request is sent only once its worst case is set aside, and is never changed to fit.

use parking_lot::Mutex;
use tokio::sync::Notify;

pub(super) struct SpendingCap {
    /// In US dollars, like every amount here.
    cap: f64,
    ledger: Mutex<Ledger>,
    settled: Notify,
}

#[derive(Default)]
struct Ledger {
    spent: f64,
    reserved: f64,
    under_way: usize,
    /// A server may bill more than the worst case that its request allowed. No later one is then taken to cost less.
    dearest: f64,
}

/// What is set aside for a request that is under way. Unless it is settled, all of it counts as spent.
pub(super) struct Reservation<'a> {
    cap: &'a SpendingCap,
    amount: f64,
    cost: Option<f64>,
}

impl SpendingCap {
    pub(super) fn new(cap: f64) -> Self {
        Self { cap, ledger: Mutex::default(), settled: Notify::new() }
    }

    pub(super) fn spend(&self, amount: f64) {
        self.ledger.lock().spent += amount;
    }

    /// Waits while the requests under way may still free enough. The error is the amount that does not fit.
    pub(super) async fn reserve(&self, worst_case: f64) -> Result<Reservation<'_>, f64> {
        loop {
            let settled = self.settled.notified();
            {
                let mut ledger = self.ledger.lock();
                let amount = worst_case.max(ledger.dearest);
                if ledger.spent + ledger.reserved + amount <= self.cap {
                    ledger.reserved += amount;
                    ledger.under_way += 1;
                    return Ok(Reservation { cap: self, amount, cost: None });
                }
                if ledger.under_way == 0 {
                    return Err(amount);
                }
            }
            settled.await;
        }
    }
}

impl Reservation<'_> {
    /// There is no cost where the provider has not said what was used.
    pub(super) fn settle(mut self, cost: Option<f64>) {
        self.cost = cost;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut ledger = self.cap.ledger.lock();
        ledger.spent += self.cost.unwrap_or(self.amount);
        ledger.dearest = ledger.dearest.max(self.cost.unwrap_or_default());
        ledger.reserved -= self.amount;
        ledger.under_way -= 1;
        self.cap.settled.notify_waiters();
    }
}
