//! The rendering of each kind of component, in each provider's style. These are inferences that
//! reproduce reported totals, not documented formats.

use std::sync::Arc;

use serde::Deserialize;
use toolroom_dialect::response_object;
use toolroom_json::Json;
use toolroom_model::conversation::{Block, Call, Step};
use toolroom_model::request::Request;
use toolroom_model::setup::{Setup, Thinking, ToolChoice};
use toolroom_model::tool::{Answer, Tool};

use crate::rendering::Rendering;
use crate::{claude, gemini, gemini_python, gpt, responses};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Style {
    Claude,
    Gpt,
    /// Like GPT, but a tool choice that names a tool costs that name.
    Gpt4,
    /// Like GPT-4, but parallel calls are wrapped in one call, whose result is a list of JSON values.
    Gpt4Chat,
    Gemini,
    GeminiPython,
    /// Before 2.5, Gemini bills only the strings.
    GeminiStrings,
    /// The declaration as JSON, which is what most open models' chat templates hold.
    Json,
    /// The same, with a fixed cost for each tool.
    Nova,
}

impl Style {
    pub(crate) fn tool(self, tool: &Tool) -> Rendering {
        match self {
            Self::Claude => claude::tool(tool, ["<function>", "</function>\n"]),
            Self::Json => claude::tool(tool, [r#"{"type": "function", "function": "#, "}\n"]),
            Self::Nova => claude::tool(tool, ["", "\n"]).with_overhead("tool", true),
            Self::Gpt | Self::Gpt4 => gpt::tool(tool),
            Self::Gpt4Chat => gpt::tool_with_repeated_descriptions(tool),
            Self::Gemini => gemini::declaration(tool).with_overhead("tool", true),
            Self::GeminiPython => gemini_python::stub(tool).with_overhead("tool", true),
            Self::GeminiStrings => gemini::declared_strings(tool, &[&tool.name, &tool.description]),
        }
    }

    /// Newer Gemini and open models hold output to a schema without showing it to the model.
    pub(crate) fn output(self, format: &Tool) -> Rendering {
        match self {
            Self::Claude => claude::output(format).with_overhead("output", true),
            Self::Gpt | Self::Gpt4 | Self::Gpt4Chat => gpt::output(format).with_overhead("output", true),
            Self::GeminiStrings => gemini::declared_strings(format, &[]),
            Self::Gemini | Self::GeminiPython | Self::Json | Self::Nova => Rendering::default(),
        }
    }

    pub(crate) fn call(self, call: &Call, parallel: bool) -> Rendering {
        let arguments = Json::parse(&call.arguments).unwrap_or_default();
        let rendering = match self {
            Self::Claude => Rendering::from(&*claude::call(&call.name, &arguments))
                .with_overhead("argument", arguments.members().len()),
            Self::Gpt4Chat if parallel => gpt::addressed(&call.name, &arguments.compact()),
            Self::Gpt | Self::Gpt4 | Self::Gpt4Chat | Self::Json | Self::Nova => {
                gpt::addressed(&call.name, &call.arguments)
            }
            Self::Gemini => gemini::tagged("call", &call.name, &arguments),
            Self::GeminiPython => gemini_python::call(&call.name, &arguments),
            Self::GeminiStrings => gemini::strings(&call.name, &arguments),
        };
        rendering.with_overhead("call", true)
    }

    pub(crate) fn result(self, name: &str, answer: &Answer, parallel: bool) -> Rendering {
        let mut out = Rendering::default();
        match self {
            Self::Claude | Self::Json | Self::Nova => out.push_fields(&answer.text),
            Self::Gpt4Chat if parallel => out.push_fields(
                &Json::parse(&answer.text).unwrap_or_else(|_| Json::from(&*answer.text)).spaced(),
            ),
            Self::Gpt | Self::Gpt4 | Self::Gpt4Chat => out = gpt::addressed(name, &answer.text),
            Self::Gemini => out = gemini::tagged("response", name, &response_object(answer).0),
            Self::GeminiPython => out = gemini_python::result(name, &response_object(answer).0),
            Self::GeminiStrings => out = gemini::strings(name, &response_object(answer).0),
        }
        out
    }

    /// GPT's tools and output format follow the system prompt in the same message.
    pub(crate) fn system(self, text: &str, followed: bool) -> Rendering {
        let mut out = Rendering::from(text);
        if followed && matches!(self, Self::Gpt | Self::Gpt4 | Self::Gpt4Chat) {
            out.push("\n\n");
        }
        out
    }

    /// What the provider adds, once, when there are tools. Google adds nothing.
    pub(crate) fn preamble(self, setup: &Setup) -> Rendering {
        if matches!(self, Self::Gemini | Self::GeminiPython | Self::GeminiStrings) {
            return Rendering::default();
        }
        let (choice, one_call) = (&setup.settings.tool_choice, setup.settings.one_call);
        // A call that is required from a list of allowed tools adds nothing to the prompt.
        let any_call = *choice == ToolChoice::Any && setup.settings.allowed_tools.is_empty();
        let named = if let ToolChoice::Tool(name) = choice { Some(name.as_str()) } else { None };
        let shown = Rendering::from(
            named.filter(|_| matches!(self, Self::Claude | Self::Gpt4 | Self::Gpt4Chat)).unwrap_or_default(),
        );
        let forced = choice.is_forced();
        let rendering = match self {
            Self::Nova => return shown.with_overhead("preamble", true),
            Self::Claude => shown
                .with_overhead(if forced { "forced preamble" } else { "preamble" }, true)
                .with_overhead(if forced { "forced one call" } else { "one call" }, one_call),
            _ => shown
                .with_overhead("preamble", true)
                .with_overhead("one call", one_call)
                .with_overhead("any call", any_call)
                .with_overhead("any call without a system prompt", any_call && !has_system(setup))
                .with_overhead("no calls", *choice == ToolChoice::None)
                .with_overhead("tools join the system prompt", has_system(setup)),
        };
        rendering.with_overhead("named tool", named.is_some())
    }

    /// The markers around the request and between its turns. None of them has any text.
    pub(crate) fn framing(self, &Request { setup, steps }: &Request) -> impl Iterator<Item = Rendering> {
        let thinking = setup.settings.thinking().filter(|_| self == Self::Claude);
        let once = Rendering::default()
            .with_overhead("request", true)
            .with_overhead("system prompt", has_system(setup))
            .with_overhead(
                "output joins the system prompt",
                setup.output.is_some() && setup.tools.is_empty() && has_system(setup),
            )
            .with_overhead("output joins the tools", setup.output.is_some() && !setup.tools.is_empty())
            .with_overhead("adaptive thinking", thinking == Some(Thinking::Adaptive))
            .with_overhead("thinking budget", matches!(thinking, Some(Thinking::Budget(_))));
        (1..=steps.len()).map(|length| turn(&steps[..length])).chain([once, ending(steps)])
    }
}

/// The markers that the last of `steps` brings with it.
pub(crate) fn turn(steps: &[Arc<Step>]) -> Rendering {
    let Some((last, earlier)) = steps.split_last() else { return Rendering::default() };
    let Some(reply) = last.reply() else {
        let follows_user = earlier.last().is_some_and(|step| step.reply().is_none());
        return Rendering::default()
            .with_overhead("second user turn", follows_user && matches!(**last, Step::Message { .. }));
    };
    let blocks =
        reply.blocks.iter().filter(|block| block.call().is_some() && !responses::is_search_call(block));
    let (calls, items) = (blocks.clone().count(), Vec::from_iter(blocks.filter_map(Block::raw)));
    // A lone call that goes back as an item with an id of its own is rendered with a few more markers.
    Rendering::default()
        .with_overhead(
            "call with an item id",
            calls == 1 && items.iter().any(|item| item.has("id") && item.has("call_id")),
        )
        .with_overhead("call in a namespace", items.iter().filter(|item| item.has("namespace")).count())
        .with_overhead("starts with the model", earlier.is_empty())
        .with_overhead("model turn", calls == 0)
        .with_overhead("parallel turn", calls > 1)
        .with_overhead("parallel call", if calls > 1 { calls } else { 0 })
        .with_overhead("text before calls", calls > 0 && !reply.text().is_empty())
}

/// The markers that depend on whose turn comes last.
pub(crate) fn ending(steps: &[Arc<Step>]) -> Rendering {
    Rendering::default()
        .with_overhead("ends with the model", steps.last().is_some_and(|step| step.reply().is_some()))
}

fn has_system(setup: &Setup) -> bool {
    !setup.system.trim().is_empty()
}
