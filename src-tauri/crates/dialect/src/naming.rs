//! Tools whose names a dialect refuses are sent under other names, and calls to them are mapped back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toolroom_json::names;
use toolroom_model::conversation::{CallKind, Reply, Step};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

/// The names that a dialect takes for a tool. Every dialect takes ASCII letters, digits, `_` and `-`.
pub struct NameRules {
    pub longest: usize,
    pub(crate) other_characters: &'static str,
    /// The name must start with a letter or `_`.
    pub(crate) letter_first: bool,
}

impl NameRules {
    pub(crate) const fn up_to(longest: usize) -> Self {
        Self { longest, other_characters: "", letter_first: false }
    }

    pub fn allows(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '-') || self.other_characters.contains(c)
    }

    pub fn starts_badly(&self, name: &str) -> bool {
        self.letter_first && !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    /// A name that is taken, unless this one already is. It leaves room for a number at the end.
    pub fn replacement(&self, name: &str) -> Option<String> {
        if name.len() <= self.longest && name.chars().all(|c| self.allows(c)) && !self.starts_badly(name) {
            return None;
        }
        let lead = self.starts_badly(name).then_some('_');
        let allowed = name.chars().map(|c| if self.allows(c) { c } else { '_' });
        Some(lead.into_iter().chain(allowed).take(self.longest - 6).collect())
    }
}

/// The name on the wire of each tool whose own name this dialect refuses.
pub fn wire_names(setup: &Setup) -> HashMap<&str, String> {
    let refused = |tool: &Arc<Tool>| {
        crate::capabilities(setup.provider.dialect)
            .names
            .replacement(&tool.name)
            .filter(|_| tool.provided.is_none())
    };
    let (mut renamed, mut taken) = (HashMap::new(), HashSet::new());
    for (tool, stem) in setup.tools.iter().filter_map(|tool| Some((tool, refused(tool)?))) {
        if taken.is_empty() {
            taken.extend(setup.tools.iter().map(|tool| tool.name.clone()));
        }
        let name = names::free(&stem, |name| taken.contains(name));
        taken.insert(name.clone());
        renamed.insert(tool.name.as_str(), name);
    }
    renamed
}

/// Ties the reply to the request that it answers. A call without an id of its own gets one that
/// no call in `history` has, and a call to a tool that was sent under another name gets the tool's own.
pub fn link_reply(mut reply: Reply, setup: &Arc<Setup>, history: &[Arc<Step>]) -> Reply {
    reply.name_calls(history);
    let renamed = wire_names(setup);
    for call in reply.calls_mut().filter(|call| call.kind == CallKind::Custom) {
        if let Some((own, _)) = renamed.iter().find(|(_, sent)| **sent == call.name) {
            (*own).clone_into(&mut call.name);
        }
        if setup.tool_for(call).and_then(|tool| tool.provided.as_ref()?.offer()).is_some() {
            call.kind = CallKind::ProviderDefined;
        }
    }
    Reply { setup: Some(setup.clone()), ..reply }
}
