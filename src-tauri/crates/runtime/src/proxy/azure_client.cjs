// `toolroom record` loads this into Node, when it has set OPENAI_BASE_URL and the user has not.
//
// npm's `AzureOpenAI` prefers that variable to its own endpoint, and throws if it is also given `endpoint`. So that one
// constructor is not shown the variable. A program that does not have the `openai` package is left alone.

"use strict";

const { dirname } = require("node:path");

function hasPackage() {
  try {
    require.resolve("openai", { paths: [process.cwd(), dirname(process.argv[1] ?? ".")] });
    return true;
  } catch {
    return false;
  }
}

function isReadByAzureClient() {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 5;
  const { stack } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return /new _?AzureOpenAI\b/.test(String(stack));
}

// The package trims each variable that it reads. `process.env` takes no getter, and a `Proxy` in its place would make
// `structuredClone(process.env)` throw.
const address = process.env.OPENAI_BASE_URL;
if (address?.endsWith("/openai-base-url/v1") && hasPackage()) {
  const { trim } = String.prototype;
  /** @this {string} */
  String.prototype.trim = function () {
    return this === address && isReadByAzureClient() ? "" : trim.call(this);
  };
}
