//! Marks what the chosen dialect, model or host will refuse or ignore. It is still sent if asked.

use toolroom_model::catalog::Feature;
use toolroom_model::conversation::Step;
use toolroom_model::setup::{Thinking, ToolChoice};
use toolroom_model::tool::{Callers, Tool};
use toolroom_schema::walk;

use crate::Caching;
use crate::encoder::{Encoder, Level};

const MOST_BREAKPOINTS: usize = 4;

pub(crate) fn predict(e: &mut Encoder) {
    settings(e);
    (crate::protocol(e.dialect()).refusals)(e);
    history(e);
    let tools = &e.setup.tools;
    for tool in tools {
        options(e, tool);
        on_this_host(e, tool);
    }
}

fn host_label(e: &Encoder) -> &'static str {
    e.setup.provider.host().map_or("This host", |host| &host.label)
}

fn settings(e: &mut Encoder) {
    let (setup, dialect, host) = (e.setup, e.dialect(), host_label(e));
    let (settings, model, can) = (&setup.settings, &setup.model, crate::capabilities(dialect));
    thinking(e);
    if let Some(most) = setup.most_output.filter(|&most| settings.output_limit > Some(most)) {
        e.note(
            Level::Refused,
            format!("{model} writes at most {most} tokens, which is under the output limit."),
        );
    }
    if (settings.cache_system || settings.cache_history) && !crate::takes_breakpoints(setup) {
        e.note(
            Level::Dropped,
            format!("No cache breakpoint is sent: {model} on {dialect} caches by itself, if at all."),
        );
    }
    if settings.hour_cache.is_some() && can.caching != Caching::Breakpoints {
        e.cannot_carry("the one-hour cache");
    }
    if setup.tools.is_empty() {
        return;
    }
    if let ToolChoice::Tool(name) = &settings.tool_choice
        && !setup.tools.iter().any(|tool| tool.name == *name)
    {
        e.note(Level::Refused, format!("The tool choice names `{name}`, which is not among the tools sent."));
    }
    if !settings.allowed_tools.is_empty() && !can.allowed_tools {
        e.cannot_carry("a list of allowed tools, so the model may call any");
    } else if !settings.allowed_tools.is_empty()
        && e.allowed_tools().len() < settings.allowed_tools.len()
        && matches!(settings.tool_choice, ToolChoice::Auto | ToolChoice::Any)
    {
        e.note(Level::Dropped, "An allowed tool is not among the tools sent, and is left out of that list.");
    }
    if settings.tool_choice.is_forced() && e.model_refuses(Feature::ForcedChoice) {
        e.note(Level::Refused, format!("{model} refuses a tool choice that forces a call."));
    }
    let ignored = match settings.tool_choice {
        ToolChoice::Auto => false,
        ToolChoice::Any => e.host_lacks(Feature::ForcedChoice),
        ToolChoice::Tool(_) => e.host_lacks(Feature::ForcedChoice) || e.host_lacks(Feature::NamedChoice),
        ToolChoice::None => e.host_lacks(Feature::NoChoice),
    };
    if ignored {
        e.note(Level::Dropped, format!("{host} ignores this tool choice."));
    }
    if settings.one_call && !can.one_call {
        e.cannot_carry("one call at a time");
    } else if settings.one_call && e.host_lacks(Feature::OneCall) {
        e.note(Level::Dropped, format!("{host} ignores one call at a time."));
    }
    let breakpoints = setup.tools.iter().filter(|tool| tool.options.cache).count()
        + usize::from(settings.cache_system)
        + usize::from(settings.cache_history);
    if can.caching == Caching::Breakpoints && breakpoints > MOST_BREAKPOINTS {
        let provider = &dialect.home_host().label;
        e.note(
            Level::Refused,
            format!("There are {breakpoints} cache breakpoints, and {provider} allows {MOST_BREAKPOINTS}."),
        );
    }
}

fn thinking(e: &mut Encoder) {
    let (setup, dialect, can) = (e.setup, e.dialect(), crate::capabilities(e.dialect()));
    let (settings, model, row) = (&setup.settings, setup.model.as_str(), setup.row.0.as_deref());
    let is_taken =
        |effort: &&str| row.is_none_or(|row| row.refuses_efforts.iter().all(|refused| refused != effort));
    let taken: Vec<_> = can.efforts.iter().copied().filter(is_taken).collect();
    match settings.effort.as_deref() {
        Some(_) if e.model_refuses(Feature::Effort) => {
            e.note(Level::Refused, format!("{model} has no thinking effort."))
        }
        Some(effort) if !taken.contains(&effort) => {
            let who = if can.efforts.contains(&effort) { model } else { dialect.label() };
            e.note(Level::Refused, format!("{who} has no effort `{effort}`; it has {}.", taken.join(", ")));
        }
        _ => {}
    }
    match settings.thinking.map(Thinking::name) {
        Some(_) if !can.thinking_mode => e.cannot_carry("Claude's thinking mode"),
        Some(mode) if row.is_some_and(|row| row.refuses_thinking.iter().any(|refused| refused == mode)) => {
            e.note(Level::Refused, format!("{model} does not take the thinking mode `{mode}`."));
        }
        _ => {}
    }
}

fn history(e: &mut Encoder) {
    let model = &e.setup.model;
    for step in e.request.steps {
        match &**step {
            Step::Tools { .. } if !crate::capabilities(e.dialect()).tool_changes => {}
            Step::Tools { .. } if e.model_refuses(Feature::ToolChanges) => {
                e.note(Level::Refused, format!("{model} does not take tool changes in mid-conversation."));
            }
            Step::Tools { .. } if e.host_lacks(Feature::ToolChanges) => {
                e.note(
                    Level::Refused,
                    format!("{} does not take tool changes in mid-conversation.", host_label(e)),
                );
            }
            _ => {}
        }
    }
}

fn options(e: &mut Encoder, tool: &Tool) {
    let (dialect, can, options) = (e.dialect(), crate::capabilities(e.dialect()), tool.options);
    let has = |start: &str| {
        let own = e
            .setup
            .tools
            .iter()
            .filter_map(|tool| tool.provided.as_ref())
            .filter(|provided| provided.dialect == dialect);
        own.into_iter().any(|provided| provided.type_name().starts_with(start))
    };
    let from_code = options.callers != Callers::Direct;
    let runs_code = from_code && can.code_runner.is_some_and(has);
    let findable = options.defer && (e.setup.tool_search().is_some() || e.request.arrives_later(tool));
    let mut drop_unless = |wanted: bool, possible: bool, what: &str| {
        if wanted && !possible {
            e.note_on(tool, Level::Dropped, format!("{dialect} has no {what}."));
        }
        wanted && possible
    };
    drop_unless(!tool.examples.is_empty(), can.input_examples, "input examples");
    let cached =
        drop_unless(options.cache, can.caching == Caching::Breakpoints, "cache breakpoints on tools");
    let from_code = drop_unless(from_code, can.code_runner.is_some(), "programmatic calls");
    let deferred = drop_unless(options.defer, can.deferred_tools, "deferred loading");
    if deferred && !findable {
        e.note_on(
            tool,
            Level::Dropped,
            "Deferred, and there is no tool search to find it. Add one from the gallery.",
        );
    }
    if deferred && cached {
        e.note_on(tool, Level::Refused, "A deferred tool cannot carry a cache breakpoint.");
    }
    if from_code && e.host_lacks(Feature::ProgrammaticCalls) {
        e.note_on(tool, Level::Refused, format!("{} has no programmatic calls.", host_label(e)));
    } else if from_code && !runs_code {
        e.note_on(
            tool,
            Level::Refused,
            "Callable from code, and no tool runs code. Add one from the gallery.",
        );
    }
}

fn on_this_host(e: &mut Encoder, tool: &Tool) {
    let Some(host) = e.setup.provider.host() else { return };
    let own = tool.provided.as_ref().filter(|provided| provided.dialect == e.dialect());
    if let Some(name) = own.map(|provided| provided.type_name())
        && host.lacks_tools.iter().any(|start| name.starts_with(start))
    {
        e.note_on(tool, Level::Refused, format!("{} does not have `{name}`.", host.label));
    }
    if tool.options.strict && e.host_lacks(Feature::Strict) {
        e.note_on(tool, Level::Dropped, format!("{} ignores strict.", host.label));
    }
    let parameters = walk::all(&tool.schema).into_iter().skip(1).filter_map(|(_, schema)| schema.as_object());
    if !host.keeps_keywords.is_empty()
        && parameters.flat_map(|schema| schema.keys()).any(|key| !host.keeps_keywords.contains(key))
    {
        e.note_on(
            tool,
            Level::Dropped,
            format!("In a parameter, {} keeps only {}.", host.label, host.keeps_keywords.join(", ")),
        );
    }
}
