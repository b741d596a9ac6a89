//! What a run has spent, and the cap on that. A request is sent only once its worst case is set aside in the run's
//! file, so the cap holds through a stop, a kill and a resume. A request is never changed to fit.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use toolroom_json::{Error, is_default};

use super::{NoReply, Record};

/// The state of a run's money, in US dollars. A run's file has a line for each change, and the last one counts.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spending {
    pub cap: Option<f64>,
    /// What the replies cost that said what they used.
    pub billed: f64,
    /// The most that the other requests can have cost: those with no reply, and those whose reply had no usage.
    pub set_aside: f64,
    /// A server may bill more than the worst case that its request allowed. No later one is then taken to cost less.
    #[serde(default, skip_serializing_if = "is_default")]
    dearest: f64,
}

#[derive(Serialize, Deserialize)]
struct SpendingLine {
    spending: Spending,
}

impl Spending {
    pub(super) fn in_line(line: &[u8]) -> Option<Self> {
        let line = Some(line).filter(|line| line.starts_with(br#"{"spending":"#))?;
        serde_json::from_slice::<SpendingLine>(line).ok().map(|line| line.spending)
    }

    /// Counts at least `dollars` as billed. A file without such lines has only the costs of its results.
    pub(crate) fn at_least(self, dollars: f64) -> Self {
        Self { billed: self.billed.max(dollars), ..self }
    }

    /// Says what was set aside, if anything was.
    pub fn note(&self) -> Option<String> {
        let dollars = self.set_aside;
        (dollars > 0.0).then(|| {
            format!(
                "Requests that got no reply, or one without usage, may have cost up to ${dollars:.4} more."
            )
        })
    }
}

pub(super) struct Ledger {
    books: Mutex<Books>,
    settled: Notify,
}

struct Books {
    /// Without the requests that are under way.
    spending: Spending,
    reserved: f64,
    under_way: usize,
    record: Option<Record>,
}

/// What is set aside for a request that is under way. Unless it is settled, it stays set aside.
pub(super) struct Reservation<'a> {
    ledger: &'a Ledger,
    amount: f64,
    cost: Option<f64>,
}

impl Ledger {
    /// A cap is written at once, so that resuming finds it even if no request was sent.
    pub(super) fn open(cap: Option<f64>, so_far: Spending, record: Option<Record>) -> Result<Self, Error> {
        let mut books = Books { spending: Spending { cap, ..so_far }, reserved: 0.0, under_way: 0, record };
        if cap != so_far.cap {
            books.write(0.0)?;
        }
        Ok(Self { books: Mutex::new(books), settled: Notify::new() })
    }

    /// Adds a result to the run's file, if it has one.
    pub(super) fn record(&self, line: &impl Serialize) -> Result<(), Error> {
        self.books.lock().record.as_mut().map_or(Ok(()), |record| record.add(line))
    }

    /// Lets go of the file, so that the run can be resumed at once.
    pub(super) fn close(&self) -> Result<Spending, Error> {
        let mut books = self.books.lock();
        if let Some(mut record) = books.record.take() {
            record.restore()?;
        }
        Ok(books.spending)
    }

    /// Waits while the requests under way may still free enough. `worst_case` is absent where nothing bounds it.
    pub(super) async fn reserve(&self, worst_case: Option<f64>) -> Result<Reservation<'_>, NoReply> {
        loop {
            let settled = self.settled.notified();
            if let Some(reservation) = self.try_reserve(worst_case)? {
                return Ok(reservation);
            }
            settled.await;
        }
    }

    fn try_reserve(&self, worst_case: Option<f64>) -> Result<Option<Reservation<'_>>, NoReply> {
        let mut books = self.books.lock();
        let Spending { cap, billed, set_aside, dearest } = books.spending;
        let amount = worst_case.unwrap_or_default().max(dearest);
        let is_over = |cap: &f64| worst_case.is_none() || billed + set_aside + books.reserved + amount > *cap;
        match cap.filter(is_over) {
            Some(_) if books.under_way > 0 => return Ok(None),
            Some(cap) => {
                return Err(NoReply::NotSent(format!(
                    "One more request could cost up to ${amount:.4}, and ${:.4} of the spending cap of ${cap:.4} is spent or set aside. Raise the cap to go on, or start again with a lower output limit",
                    billed + set_aside
                )));
            }
            None => {}
        }
        if amount > 0.0 {
            books.write(amount).map_err(|why| NoReply::NotSent(why.to_string()))?;
        }
        books.reserved += amount;
        books.under_way += 1;
        Ok(Some(Reservation { ledger: self, amount, cost: None }))
    }
}

impl Books {
    /// Writes what would count if the program ended now, with `more` set aside.
    fn write(&mut self, more: f64) -> Result<(), Error> {
        let spending =
            Spending { set_aside: self.spending.set_aside + self.reserved + more, ..self.spending };
        self.record.as_mut().map_or(Ok(()), |record| record.append_line(&SpendingLine { spending }))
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
        let mut books = self.ledger.books.lock();
        books.under_way -= 1;
        // Subtracting would leave a rounding error.
        books.reserved = if books.under_way == 0 { 0.0 } else { books.reserved - self.amount };
        match self.cost {
            None => books.spending.set_aside += self.amount,
            Some(cost) => {
                books.spending.billed += cost;
                if cost > self.amount && self.amount > 0.0 {
                    books.spending.dearest = books.spending.dearest.max(cost);
                }
                // If this fails, the line before still holds the worst case, and the next write reports the failure.
                if cost > 0.0 || self.amount > 0.0 {
                    drop(books.write(0.0));
                }
            }
        }
        self.ledger.settled.notify_waiters();
    }
}
