//! A count's components, written over those of the count before. One edit among a thousand tools then writes one.

use std::sync::{Arc, Weak};

use super::Component;
use crate::tool::Tool;

#[derive(Default)]
pub(super) struct Ledger {
    tariff: usize,
    components: Arc<Vec<Component>>,
    /// The tool that each was counted from, and its place in the list. A `Weak` keeps its address from being reused.
    tools: Vec<Option<(Weak<Tool>, usize)>>,
    next: usize,
    total: i64,
}

impl Ledger {
    pub(super) fn reopen(self, tariff: usize) -> Self {
        if tariff == self.tariff { Self { next: 0, ..self } } else { Self { tariff, ..Self::default() } }
    }

    /// Passes over the next component if it already is this tool's.
    pub(super) fn keeps(&mut self, tool: &Arc<Tool>, index: usize) -> bool {
        let same = matches!(self.tools.get(self.next), Some(Some((own, at))) if own.as_ptr() == Arc::as_ptr(tool) && *at == index);
        self.next += usize::from(same);
        same
    }

    pub(super) fn write(&mut self, component: Component, tool: Option<(&Arc<Tool>, usize)>) {
        let place = self.next..self.tools.len().min(self.next + 1);
        self.total += component.tokens;
        self.total -= tokens(Arc::make_mut(&mut self.components).splice(place.clone(), [component]));
        self.tools.splice(place, [tool.map(|(tool, index)| (Arc::downgrade(tool), index))]);
        self.next += 1;
    }

    /// The components, and their total.
    pub(super) fn close(&mut self) -> (Arc<Vec<Component>>, i64) {
        self.total -= tokens(Arc::make_mut(&mut self.components).drain(self.next..));
        self.tools.truncate(self.next);
        (self.components.clone(), self.total)
    }
}

fn tokens(components: impl Iterator<Item = Component>) -> i64 {
    components.map(|component| component.tokens).sum()
}
