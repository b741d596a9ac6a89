//! Says what each component of a request is, so that it can be rendered and counted.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Content, Reply, Step};
use toolroom_model::request::{Part, Request};
use toolroom_model::tool::{Answer, Image, Tool};

use crate::rendering::Rendering;
use crate::style::Style;
use crate::{Kind, responses};

pub(crate) const THINKING: &str = "thinking that is sent back";
pub(crate) const HIDDEN_THINKING: &str = "any thinking beyond the text that is shown";

/// Something that one [`Part`] of a request holds.
pub(crate) enum Piece<'a> {
    /// The text, and whether tools or an output format follow it.
    System(&'a Arc<str>, bool),
    Message(&'a Arc<str>, &'a [Image]),
    /// A system message in mid-conversation.
    Instruction(&'a Arc<str>),
    /// A provider's own tool, which is not rendered from its declaration.
    Provided(&'a Tool),
    Tool(Kind, &'a Arc<Tool>),
    /// A tool that is not a function, with the definition that it is rendered from.
    Defined(&'a Arc<Tool>, &'a Value),
    /// A deferred tool of which the model sees only the name and the description.
    Listed(&'a Arc<Tool>),
    /// A reply's step, and the block's position in it.
    Block(&'a Arc<Step>, usize, &'a Content),
    /// The tool's name, the result, and whether it is one of several.
    Result(&'a str, &'a Answer, bool),
    /// Something that depends on the rest of the request, and so is never remembered, with its name.
    Rendered(Kind, &'static str, Rendering),
    /// Something that is not in the prompt, such as a deferred tool that no search has found.
    Free,
    /// Something whose tokens cannot be estimated, in words for the user.
    Uncounted(&'static str),
}

/// What the `parts` of a request's body hold, in order.
pub(crate) fn all<'a>(request: &Request<'a>, parts: &[Part]) -> Vec<(Part, Piece<'a>)> {
    let is_searching = responses::is_searching(request);
    let mut pieces = Vec::with_capacity(parts.len());
    for &part in parts {
        pieces.push((part, Piece::of(part, request, is_searching)));
        if let Part::Item(step, _) = part
            && let Step::Tools { added, .. } = &*request.steps[step]
        {
            // Where the body's list does not have an added tool, the step declares it, unless it is another dialect's.
            let listed = HashSet::<_>::from_iter(parts);
            for (index, tool) in request.setup.tools.iter().enumerate() {
                let travels =
                    tool.provided.as_ref().is_none_or(|own| own.dialect == request.setup.provider.dialect);
                if travels && added.contains(&tool.name) && !listed.contains(&Part::Tool(index)) {
                    pieces.push((part, Piece::of_tool(tool)));
                }
            }
        }
    }
    pieces
}

pub(crate) fn has_preamble(parts: &[Part]) -> bool {
    parts.iter().any(|part| matches!(part, Part::Tool(_)))
}

impl<'a> Piece<'a> {
    /// A tool that the model sees whole.
    pub(crate) fn of_tool(tool: &'a Arc<Tool>) -> Self {
        match responses::definition(tool) {
            Some(definition) => Self::Defined(tool, definition),
            None if tool.provided.is_some() => Self::Provided(tool),
            None => Self::Tool(Kind::Tool, tool),
        }
    }

    fn of(part: Part, request: &Request<'a>, is_searching: bool) -> Self {
        let setup = request.setup;
        match part {
            Part::System => Self::System(&setup.system, !setup.tools.is_empty() || setup.output.is_some()),
            Part::Output => {
                setup.output.as_ref().map_or(Self::Free, |output| Self::Tool(Kind::OutputFormat, output))
            }
            Part::Tool(index) => {
                let defers = toolroom_dialect::capabilities(setup.provider.dialect).deferred_tools;
                match &setup.tools[index] {
                    tool if tool.options.defer && defers && !request.offers(tool) => {
                        if is_searching {
                            Self::Listed(tool)
                        } else {
                            Self::Free
                        }
                    }
                    tool if responses::is_hosted_search(tool) => {
                        let instructions = Rendering::default().with_overhead("hosted search", is_searching);
                        Self::Rendered(Kind::Tool, "tool_search", instructions)
                    }
                    tool => Self::of_tool(tool),
                }
            }
            Part::Item(step, index) => match &*request.steps[step] {
                Step::Message { text, images } => Self::Message(text, images),
                Step::System { text } => Self::Instruction(text),
                Step::Reply(reply) => Self::of_block(request, step, reply, index),
                Step::Results { results } => match request.call(step, &results[index].call) {
                    Some((_, block)) if responses::is_search_call(block) => {
                        Self::Uncounted("what a search found")
                    }
                    call => {
                        let name = call.map_or("", |(call, _)| &call.name);
                        Self::Result(name, &results[index].answer, results.len() > 1)
                    }
                },
                Step::Tools { removed, .. } if removed.is_empty() && is_responses(request) => {
                    let preamble = Rendering::default().with_overhead("added tools", true);
                    Self::Rendered(Kind::Framing, "preamble of the added tools", preamble)
                }
                Step::Tools { .. } => Self::Uncounted("tool changes in mid-conversation"),
            },
        }
    }

    fn of_block(request: &Request<'a>, step: usize, reply: &'a Reply, index: usize) -> Self {
        let block = &reply.blocks[index];
        match &block.content {
            _ if is_responses(request) && responses::is_search_call(block) => {
                Self::Rendered(Kind::Call, "tool_search", responses::search_call(block))
            }
            Content::Search { .. } if is_responses(request) => {
                Self::Rendered(Kind::Result, "tool_search", responses::found(block, request))
            }
            content @ (Content::Text(_) | Content::Call(_)) => {
                Self::Block(&request.steps[step], index, content)
            }
            Content::Thinking(_) => Self::Uncounted(THINKING),
            _ => Self::Uncounted("server calls and unknown blocks"),
        }
    }

    pub(crate) fn render(&self, style: Style) -> Rendering {
        match self {
            Self::System(text, followed) => style.system(text, *followed),
            Self::Message(text, _) => Rendering::from(&***text),
            Self::Instruction(text) => Rendering::from(&***text).with_overhead("later system message", true),
            Self::Tool(Kind::OutputFormat, format) => style.output(format),
            Self::Tool(_, tool) => style.tool(tool),
            Self::Defined(_, definition) => responses::defined(definition),
            Self::Listed(tool) => responses::listed(tool),
            Self::Block(.., Content::Text(text)) => Rendering::from(text.as_str()),
            Self::Block(step, _, Content::Call(call)) => {
                style.call(call, step.reply().is_some_and(|reply| reply.calls().nth(1).is_some()))
            }
            Self::Result(name, answer, parallel) => style.result(name, answer, *parallel),
            Self::Rendered(.., rendering) => {
                let mut copy = Rendering::default();
                copy.append(rendering);
                copy
            }
            Self::Block(..) | Self::Provided(_) | Self::Free | Self::Uncounted(_) => Rendering::default(),
        }
    }
}

fn is_responses(request: &Request) -> bool {
    request.setup.provider.dialect == Dialect::OpenaiResponses
}
