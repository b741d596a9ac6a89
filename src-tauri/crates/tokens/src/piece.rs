//! Says what each component of a request is, so that it can be rendered and counted.

use std::sync::Arc;

use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::{Part, Request};
use toolroom_model::tool::{Answer, Image, Tool};

use crate::Kind;
use crate::rendering::Rendering;
use crate::style::Style;

pub(crate) const THINKING: &str = "thinking that is sent back";
pub(crate) const HIDDEN_THINKING: &str = "any thinking beyond the text that is shown";

/// The content of one [`Part`] of a request.
pub(crate) enum Piece<'a> {
    /// The text, and whether tools or an output format follow it.
    System(&'a Arc<str>, bool),
    Message(&'a Arc<str>, &'a [Image]),
    /// A system message in mid-conversation.
    Instruction(&'a Arc<str>),
    /// A provider's own tool, which is not rendered from its declaration.
    Provided(&'a Tool),
    Tool(Kind, &'a Arc<Tool>),
    /// A reply's step, and the block's position in it.
    Block(&'a Arc<Step>, usize, &'a Content),
    /// The tool's name, the result, and whether it is one of several.
    Result(&'a str, &'a Answer, bool),
    /// A deferred tool that no search has found is not in the prompt.
    Free,
    /// Something whose tokens cannot be estimated, in words for the user.
    Uncounted(&'static str),
}

impl<'a> Piece<'a> {
    pub(crate) fn of(part: Part, request: &Request<'a>) -> Self {
        let setup = request.setup;
        match part {
            Part::System => Self::System(&setup.system, !setup.tools.is_empty() || setup.output.is_some()),
            Part::Output => {
                setup.output.as_ref().map_or(Self::Free, |output| Self::Tool(Kind::OutputFormat, output))
            }
            Part::Tool(index) => {
                let defers = toolroom_dialect::capabilities(setup.provider.dialect).deferred_tools;
                match &setup.tools[index] {
                    tool if tool.options.defer && defers && !request.offers(tool) => Self::Free,
                    tool if tool.provided.is_some() => Self::Provided(tool),
                    tool => Self::Tool(Kind::Tool, tool),
                }
            }
            Part::Item(step, index) => match &*request.steps[step] {
                Step::Message { text, images } => Self::Message(text, images),
                Step::System { text } => Self::Instruction(text),
                Step::Reply(reply) => match &reply.blocks[index].content {
                    content @ (Content::Text(_) | Content::Call(_)) => {
                        Self::Block(&request.steps[step], index, content)
                    }
                    Content::Thinking(_) => Self::Uncounted(THINKING),
                    _ => Self::Uncounted("server calls and unknown blocks"),
                },
                Step::Results { results } => {
                    let name = request.call(step, &results[index].call).map_or("", |(call, _)| &call.name);
                    Self::Result(name, &results[index].answer, results.len() > 1)
                }
                Step::Tools { .. } => Self::Uncounted("tool changes in mid-conversation"),
            },
        }
    }

    pub(crate) fn render(&self, style: Style) -> Rendering {
        match self {
            Self::System(text, followed) => style.system(text, *followed),
            Self::Message(text, _) => Rendering::from(&***text),
            Self::Instruction(text) => Rendering::from(&***text).with_overhead("later system message", true),
            Self::Tool(Kind::OutputFormat, format) => style.output(format),
            Self::Tool(_, tool) => style.tool(tool),
            Self::Block(.., Content::Text(text)) => Rendering::from(text.as_str()),
            Self::Block(step, _, Content::Call(call)) => {
                style.call(call, step.reply().is_some_and(|reply| reply.calls().nth(1).is_some()))
            }
            Self::Result(name, answer, parallel) => style.result(name, answer, *parallel),
            Self::Block(..) | Self::Provided(_) | Self::Free | Self::Uncounted(_) => Rendering::default(),
        }
    }
}
