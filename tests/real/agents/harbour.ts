// A provider on loopback that keeps state as the real ones do, and gives every reply and item an id of its own.
// To each question it makes two calls, one after the other, and then gives an answer that no other reply has.

import { randomBytes } from "node:crypto";
import { json, openStream, steadyProvider } from "../../support/provider";
import { asksForStream, forms } from "../../support/replies";

const fresh = (prefix) => `${prefix}_${randomBytes(12).toString("hex")}`;

function next(history, request) {
  const [, port, since] = /.*high tide at (\w+)\?(.*)/s.exec(history);
  const tools = JSON.stringify(request.tools ?? []);
  const call = (name, given) => ({ calls: [[fresh("call"), name, given]] });
  if (request.text?.format) return { text: JSON.stringify({ is_about_tides: true, reason: fresh("why") }) };
  if (tools.includes("transfer_to_harbour")) return call("transfer_to_harbour", {});
  const results = since.split("At six in").length - 1;
  return results < 2 ? call("get_tide", { port: [port, "Goole"][results] }) : { text: fresh(port) };
}

/** Each adds what its provider sends besides the content. */
const completions = {
  anthropic({ body, events }, id, model) {
    for (const message of [body, events[0].message]) Object.assign(message, { id, model });
    return { body, events };
  },
  "openai-chat"({ body, events }, id, model) {
    const about = { id, model, created: Math.floor(Date.now() / 1000) };
    events[0].choices[0].delta.role = "assistant";
    const chunk = (event) =>
      event.choices ? { ...about, object: "chat.completion.chunk", ...event } : event;
    return { body: { ...about, object: "chat.completion", ...body }, events: events.map(chunk) };
  },
  "openai-responses"({ body }, id, model) {
    const said = { ...body.output[0], id: fresh(body.output[0].content ? "msg" : "fc"), status: "completed" };
    const thought = { type: "reasoning", id: fresh("rs"), summary: [] };
    const details = {
      input_tokens_details: { cached_tokens: 0 },
      output_tokens_details: { reasoning_tokens: 9 },
    };
    const usage = { ...body.usage, ...details, total_tokens: 469 };
    const response = {
      ...body,
      id,
      model,
      created_at: Math.floor(Date.now() / 1000),
      output: [thought, said],
      usage,
    };
    const [at, part] = [{ item_id: said.id, output_index: 1 }, said.content?.[0]];
    const deltas = part
      ? [
          { type: "response.content_part.added", ...at, content_index: 0, part: { ...part, text: "" } },
          { type: "response.output_text.delta", ...at, content_index: 0, delta: part.text },
        ]
      : [{ type: "response.function_call_arguments.delta", ...at, delta: said.arguments }];
    const begun = { ...said, ...(part ? { content: [] } : { arguments: "" }), status: "in_progress" };
    const events = [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      { type: "response.output_item.added", output_index: 0, item: thought },
      { type: "response.output_item.done", output_index: 0, item: thought },
      { type: "response.output_item.added", output_index: 1, item: begun },
      ...deltas,
      { type: "response.output_item.done", output_index: 1, item: said },
      { type: "response.completed", response },
    ];
    return {
      body: response,
      events: events.map((event, sequence_number) => ({ ...event, sequence_number })),
    };
  },
  "google-generate": (reply) => reply,
};

const ENDINGS = { messages: "anthropic", completions: "openai-chat", responses: "openai-responses" };

const event = (data) =>
  `${data.type ? `event: ${data.type}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;

/** `env` is what an agent needs in order to use it for every provider. */
export async function harbour() {
  const histories = new Map();
  const server = await steadyProvider((response, sent) => {
    const dialect = ENDINGS[sent.url.split("?")[0].split("/").at(-1)] ?? "google-generate";
    const [request, id] = [JSON.parse(sent.body), fresh(dialect === "anthropic" ? "msg" : "resp")];
    const earlier = histories.get(request.previous_response_id ?? request.thread?.previous_message_id);
    histories.set(
      id,
      (earlier ?? "") + JSON.stringify(request.messages ?? request.input ?? request.contents),
    );
    const { body, events } = completions[dialect](
      forms[dialect](next(histories.get(id), request)),
      id,
      request.model,
    );
    return asksForStream(sent) ? openStream(response).end(events.map(event).join("")) : json(body)(response);
  });
  const { origin } = new URL(server.url);
  const addresses = {
    OPENAI_BASE_URL: server.url,
    ANTHROPIC_BASE_URL: origin,
    GOOGLE_GEMINI_BASE_URL: origin,
  };
  const keys = { OPENAI_API_KEY: "none", ANTHROPIC_API_KEY: "none", GEMINI_API_KEY: "none" };
  return { requests: server.requests, env: { ...addresses, ...keys } };
}
