//! A model of a provider's prompt cache.
//!
//! A cache holds prefixes of the prompt, which consists of the tools, the system prompt and the messages, in that
//! order. Some providers store a prefix only at a breakpoint, and look back a few blocks from each breakpoint for one
//! to read. The others store every prefix. The cache is taken to start empty and never to expire.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};
use toolroom_dialect::Caching;
use toolroom_model::request::Part;
use toolroom_model::setup::{HourCache, Setup};
use toolroom_model::tool::Tool;
use toolroom_tokens::{Count, Kind};

/// How many blocks a provider looks back from a breakpoint.
const LOOK_BACK: usize = 20;

/// Whether the provider caches only up to the breakpoints that a request marks.
pub(crate) fn needs_breakpoints(setup: &Setup) -> bool {
    toolroom_dialect::capabilities(setup.provider.dialect).caching == Caching::Breakpoints
}

/// The tokens of each stored prefix, by its hash.
#[derive(Default)]
pub(crate) struct PromptCache(FxHashMap<u64, i64>);

/// The prompt of one request. Those of the earlier requests with the same setup are prefixes of it.
pub(crate) struct Prompt<'a> {
    setup: &'a Setup,
    prefixes: Vec<Prefix>,
    /// The positions of the breakpoints after tools and after the system prompt.
    breakpoints: Vec<usize>,
    /// The shortest prefix that the model stores, in tokens.
    minimum: i64,
    /// How many of the prefixes have been sent, and the tokens of the longest of them that is stored.
    sent: (usize, i64),
}

/// The prompt up to the end of one block.
struct Prefix {
    hash: u64,
    tokens: i64,
    /// The step that the block is in, unless it comes before the messages.
    step: Option<usize>,
}

/// The tokens of the longest prefix of a request that was in the cache, and of the longest that is in it afterwards.
pub(crate) struct CacheUse {
    pub(crate) read: i64,
    pub(crate) stored: i64,
}

impl<'a> Prompt<'a> {
    pub(crate) fn new(
        setup: &'a Setup,
        count: &Count,
        minimum: i64,
        mut fingerprint: impl FnMut(&Arc<Tool>) -> u64,
    ) -> Self {
        let order = |part: Part| match part {
            Part::Tool(_) => 0,
            Part::System => 1,
            Part::Output => 2,
            Part::Item(..) => 3,
        };
        let mut blocks: Vec<_> = count
            .components
            .iter()
            .filter_map(|component| Some((component.part?, component.tokens)))
            .collect();
        blocks.sort_by_key(|(part, _)| order(*part));
        let (mut hasher, mut tokens) = (FxHasher::default(), count.of(&[Kind::Preamble]));
        (&setup.provider, &setup.model).hash(&mut hasher);
        // Providers' own tools are not among the components, but they are in the prompt.
        for tool in setup.tools.iter().filter(|tool| tool.provided.is_some()) {
            fingerprint(tool).hash(&mut hasher);
        }
        let message_settings = crate::change::message_settings(setup);
        let (mut prefixes, mut breakpoints) = (Vec::with_capacity(blocks.len()), Vec::new());
        for (part, own) in blocks {
            let (mut step, mut is_breakpoint) = (None, false);
            match part {
                Part::Tool(index) => {
                    fingerprint(&setup.tools[index]).hash(&mut hasher);
                    is_breakpoint = setup.tools[index].options.cache;
                }
                Part::System => {
                    setup.system.hash(&mut hasher);
                    is_breakpoint = setup.settings.cache_system;
                }
                Part::Output => setup.output.as_ref().map(&mut fingerprint).hash(&mut hasher),
                Part::Item(index, _) => {
                    (part, &message_settings).hash(&mut hasher);
                    step = Some(index);
                }
            }
            tokens += own;
            breakpoints.extend(is_breakpoint.then_some(prefixes.len()));
            prefixes.push(Prefix { hash: hasher.finish(), tokens, step });
        }
        Self { setup, prefixes, breakpoints, minimum, sent: (0, 0) }
    }

    /// How many tokens from the start are under a breakpoint that lasts an hour.
    pub(crate) fn cached_for_an_hour(&self) -> i64 {
        match self.setup.settings.hour_cache.filter(|_| needs_breakpoints(self.setup)) {
            Some(HourCache::All) => i64::MAX,
            Some(HourCache::Prefix) => {
                self.breakpoints.last().map_or(0, |&place| self.prefixes[place].tokens)
            }
            None => 0,
        }
    }
}

impl PromptCache {
    /// Sends the request that has the first `steps` steps of `prompt`, and `total` tokens. The requests of one prompt
    /// are sent from the shortest to the longest, so that no block has to be looked at twice.
    pub(crate) fn send(&mut self, prompt: &mut Prompt, steps: usize, total: i64) -> CacheUse {
        let length = prompt.prefixes.partition_point(|prefix| prefix.step < Some(steps));
        let (places, look_back, mut read): (Vec<_>, _, _) = if needs_breakpoints(prompt.setup) {
            let last = length.checked_sub(1).filter(|_| prompt.setup.settings.cache_history);
            (prompt.breakpoints.iter().copied().chain(last).collect(), LOOK_BACK, 0)
        } else {
            ((prompt.sent.0..length).collect(), 0, prompt.sent.1)
        };
        for prefix in
            places.iter().flat_map(|&place| &prompt.prefixes[place.saturating_sub(look_back)..=place])
        {
            read = read.max(self.0.get(&prefix.hash).copied().unwrap_or(0));
        }
        let mut stored = read;
        for place in places {
            let prefix = &prompt.prefixes[place];
            let tokens = if place + 1 == length { total } else { prefix.tokens };
            if tokens >= prompt.minimum {
                stored = stored.max(*self.0.entry(prefix.hash).or_insert(tokens));
            }
        }
        prompt.sent = (length, stored);
        CacheUse { read: read.min(total), stored }
    }
}
