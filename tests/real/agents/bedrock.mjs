// Asks one question through AWS's SDK, which speaks HTTP/2, and prints the call that comes back.

import { createRequire } from "node:module";

const require = createRequire(`${process.env.PACKAGES}/`);
const { BedrockRuntimeClient, ConverseStreamCommand } = require("@aws-sdk/client-bedrock-runtime");

const client = new BedrockRuntimeClient();
const messages = [{ role: "user", content: [{ text: "When is high tide at Hull?" }] }];
const { stream } = await client.send(
  new ConverseStreamCommand({ modelId: "amazon.nova-pro-v1:0", messages }),
);
for await (const { contentBlockStart } of stream)
  if (contentBlockStart) process.stdout.write(`${contentBlockStart.start.toolUse.name}\n`);
client.destroy();
