// Asks through npm's `AzureOpenAI` in each way that it finds its address, and then through `OpenAI`.

import { AzureOpenAI, OpenAI } from "openai";

const azure = { apiKey: "azure-key-0123456789", apiVersion: "2024-10-21" };
const clients = {
  variable: () => new AzureOpenAI(azure),
  passed: () => new AzureOpenAI({ ...azure, endpoint: process.env.AZURE_OPENAI_ENDPOINT }),
  written: () => new AzureOpenAI({ ...azure, endpoint: process.env.WRITTEN_ENDPOINT }),
  openai: () => new OpenAI({ apiKey: "other-key-0123456789" }),
};

for (const name of process.argv.slice(2)) {
  const messages = [{ role: "user", content: name }];
  const { choices } = await clients[name]().chat.completions.create({ model: "gpt-5", messages });
  process.stdout.write(`${choices[0].message.content}\n`);
}
