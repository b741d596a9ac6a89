//! A node as it is reached, which for one inside a helper includes the arguments that the helper was given.

use std::ops::Deref;
use std::rc::Rc;

use super::syntax::{Key, Kind, Node};

/// A node, and the call of a helper within which it was found.
#[derive(Clone)]
pub(crate) struct Found {
    pub(crate) node: Rc<Node>,
    pub(super) frame: Option<Rc<Frame>>,
}

pub(super) struct Frame {
    pub(super) function: Found,
    pub(super) call: Found,
}

impl Deref for Found {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl Found {
    pub(crate) fn of(node: &Rc<Node>) -> Self {
        Self { node: node.clone(), frame: None }
    }

    /// A node inside this one.
    pub(crate) fn at(&self, node: &Rc<Node>) -> Self {
        Self { node: node.clone(), frame: self.frame.clone() }
    }

    /// A node of this function's body, as it is during `call`.
    pub(crate) fn during(&self, call: &Self, node: &Rc<Node>) -> Self {
        Self {
            node: node.clone(),
            frame: Some(Rc::new(Frame { function: self.clone(), call: call.clone() })),
        }
    }

    /// Its arguments without a name, or its items.
    pub(crate) fn positional(&self) -> Vec<Self> {
        let entries = self.entries().iter().filter(|entry| matches!(entry.key, Key::Position));
        entries.map(|entry| self.at(&entry.value)).collect()
    }

    /// The value of its own entry under this key.
    pub(crate) fn own(&self, word: &str) -> Option<Self> {
        Some(self.at(&self.entries()[self.position(word)?].value))
    }

    pub(crate) fn callee(&self) -> Option<Self> {
        if let Kind::Call(callee, _) = &self.kind { Some(self.at(callee)) } else { None }
    }

    /// What it is a member of, and its name there.
    pub(crate) fn member(&self) -> Option<(Self, String)> {
        if let Kind::Member(object, name) = &self.kind { Some((self.at(object), name.clone())) } else { None }
    }
}
