// node first-request.mjs URL COMMAND...
// Stands in for a model at URL, runs the command, and prints the first request of its that has tools.
// With MODEL_RUNS set, it answers that request by running this code in Codex, and prints the next one.

import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [url, command, ...args] = process.argv.slice(2);
const { hostname, port } = new URL(url);

let code = process.env.MODEL_RUNS;

function running() {
  const item = { type: "custom_tool_call", call_id: "call_1", name: "exec", input: code };
  code = undefined;
  const events = [
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "resp_1" } },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

createServer(async (request, response) => {
  const body = await text(request);
  if (!body.includes('"tools"')) response.writeHead(400).end();
  else if (code) response.writeHead(200, { "content-type": "text/event-stream" }).end(running());
  else process.stdout.write(body, () => process.exit(0));
}).listen(Number(port), hostname, () =>
  spawn(command, args, { stdio: "ignore" }).on("exit", () => process.exit(1)),
);
