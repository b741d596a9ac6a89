//! What a traced function was given and gave back. That may be a provider's own bodies, or a framework's objects that
//! have the messages, the tools and the reply somewhere inside.

use toolroom_dialect::{Response, tool_list};
use toolroom_json::{Account, Json};

use super::Traced;
use crate::logs::exchange::{Exchange, dialect_of_reply};
use crate::logs::formats::generation::Generation;
use crate::logs::formats::messages::{are_a_frameworks, decoded, role_of};

const HISTORY: [&str; 4] = ["messages", "contents", "input", "prompt"];

/// Fills in what a request's own attributes lack, and gives the paths of what its input has besides.
pub(super) fn fill_in(traced: &mut Traced) -> Vec<String> {
    let (input, output) = (decoded(&traced.input), decoded(&traced.output));
    let account = Account::of(&input);
    let is_list = !input.is_object() || role_of(&input).is_some();
    let messages = account.take(if is_list { &input } else { input.any(&HISTORY) });
    let settings = input.get("config").unwrap_or(&input);
    let system =
        account.take(settings.any(&["system", "instructions", "system_instruction", "systemInstruction"]));
    // The Responses API repeats these two in its reply.
    let or_echoed =
        |given: &Json, echoed: &Json| if given.is_null() { echoed.clone() } else { given.clone() };
    let echo = if output["object"].text() == "response" { &output } else { &Json::Null };
    let counted = providers_dialect(&output).and_then(|dialect| {
        Response::read(dialect, 200, output.compact().as_bytes(), |text| text).outcome.ok()?.usage
    });
    traced.generation.usage = counted.or(traced.generation.usage);
    traced.generation.fill_from(Generation {
        model: account.take(&input["model"]).clone(),
        system: or_echoed(system, &echo["instructions"]),
        // LangChain has a list of lists, one for each request of a batch.
        messages: if matches!(messages.items(), [Json::Array(_)]) { messages.first() } else { messages }
            .clone(),
        tools: or_echoed(account.take(tool_list(&input)), &echo["tools"]),
        output: said_in(&output).unwrap_or(&traced.output).clone(),
        finish_reason: output["choices"]
            .first()
            .get("finish_reason")
            .unwrap_or(&output["stop_reason"])
            .clone(),
        usage: None,
    });
    if as_sent(traced).is_some() {
        return Vec::new();
    }
    (traced.input, traced.output) = (Json::Null, Json::Null);
    account.rest().iter().map(|path| format!("input.{path}")).collect()
}

/// The reply inside the object that a provider or a framework returns.
fn said_in(output: &Json) -> Option<&Json> {
    let places = [
        &output["choices"].first()["message"],
        &output["candidates"].first()["content"],
        &output["generations"].first().first()["message"],
        &output["output"]["message"],
        &output["message"],
        &output["content"],
    ];
    let listed = Some(&output["output"]).filter(|items| items.first().has("type"));
    places
        .into_iter()
        .find(|said| role_of(said).is_some() || said.has("parts") || said.has("tool_calls"))
        .or(listed)
}

/// A mere message can look like a reply of Anthropic's, but has no usage.
fn providers_dialect(output: &Json) -> Option<toolroom_model::catalog::Dialect> {
    let is_whole = !output.any(&["usage", "usageMetadata", "choices", "candidates"]).is_null();
    is_whole.then(|| dialect_of_reply(output))?
}

/// The exchange, if the input and the output are the provider's own bodies.
pub(super) fn as_sent(Traced { input, output, generation, .. }: &Traced) -> Option<Exchange> {
    let (mut request, reply) = (decoded(input), decoded(output));
    let history = request.any(&HISTORY);
    let is_providers = history.as_str().is_some() || history.items().iter().all(Json::is_object);
    let is_unanswered = generation.output.is_null() && request.has("model");
    // What an SDK's `config` holds is for any model that the framework can reach.
    if !is_providers || are_a_frameworks(history) || request.has("config") {
        return None;
    }
    if !request.is_object() || !is_unanswered && providers_dialect(&reply).is_none() {
        return None;
    }
    if !request.has("model") {
        request.set("model", generation.model.clone());
    }
    if tool_list(&request).is_null() && !generation.tools.items().is_empty() {
        request.set("tools", Vec::from_iter(generation.tools.items().iter().map(decoded)));
    }
    let exchange =
        Exchange::guessed(request, &reply).filter(|exchange| !exchange.request.parse().steps.is_empty())?;
    Some(exchange.answered(None, &reply))
}

/// The system prompt and the tools that an agent's span has for the requests inside it.
pub(super) fn shared_by_requests(
    Traced { generation: Generation { system, tools, .. }, input, .. }: Traced,
) -> Generation {
    let system = if system.is_null() { decoded(&input)["system"].as_str().into() } else { system };
    Generation { system, tools, ..Generation::default() }
}
