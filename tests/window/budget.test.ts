import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toolroom } from "../support/cli";
import { connectedTo, desktop, openWindow } from "../support/desktop";
import { file, outside, tide } from "../support/files";
import { countEndpoint, json, provider } from "../support/provider";
import { INPUT_TOKENS, reply } from "../support/replies";
import { Key } from "../support/window";

const number = (text) => Number(text.replace(/\D/g, ""));

async function oversized() {
  const window = await openWindow();
  await window.click("Support desk");
  await window.click("Oversized result");
  await window.click("Budget", ".header");
  await window.sees(".budget_icicle", "audit_log");
  return window;
}

test("a 200 KB result is trimmed on a branch, and the bill falls", async () => {
  const window = await oversized();
  const before = await window.total();
  await window.fill("Budget for one result", `5000${Key.Enter}`);
  await window.sees(".footer", "Over budget");
  await window.click("audit_log:", ".budget_slices");
  await window.sees(".budget_icicle header", "of the window");
  await window.click("Trim…");
  const after = async () =>
    number((await window.text(".trimmer_before-after")).split("→")[1].split("tokens")[0]);
  await window.sees(".trimmer_before-after", "→");
  const whole = await after();
  await window.click("audit_log", ".trimmer");
  await expect.poll(after).toBeLessThan(whole / 3);
  await window.fill("jq filter", ".orders | nope");
  await window.sees(".dialog", "The filter has no nope");
  await window.fill("jq filter", "{orders, orders_omitted}");
  await window.fill("Items to keep", "2");
  await window.click("Minify");
  await window.sees(".trimmer pre", '}]}],"orders_omitted":285}');
  await window.click("Try on a branch");
  await expect.poll(() => window.total()).toBeLessThan(before / 20);
  expect(await window.text(".footer")).not.toContain("Over budget");
  await window.click("Step", ".header");
  await window.sees(".step_branches", "Branch 2 of 2");
  await window.click("Previous branch");
  await expect.poll(() => window.total()).toBe(before);
});

test("a filter that runs away is stopped, and the trimmer goes on working", async () => {
  const window = await oversized();
  await window.click("audit_log:", ".budget_slices");
  await window.click("Trim…");
  for (const [filter, cause] of [
    ['"x" * (100000 * 100000)', "limit of 1024 MiB of memory"],
    ["def f: 1 + f; f", "recurses too deeply"],
    ["last(repeat(1))", "limit of 5 seconds"],
  ]) {
    await window.fill("jq filter", filter);
    await window.sees(".dialog", cause);
  }
  await window.fill("jq filter", ".orders | map({order_id, input})");
  await window.fill("Items to keep", "1");
  await window.sees(".dialog", "This cuts 286 items");
  expect(JSON.parse(await window.text(".trimmer pre"))).toEqual([
    { order_id: expect.anything(), input: null },
  ]);
});

test("a parameter in the icicle leads to its editor, and a saving saves what it says", async () => {
  const window = await openWindow();
  await window.click("Support desk");
  await window.click("Budget", ".header");
  await window.sees(".budget_savings", "Switch off 1 tool");
  const [before, promised] = [await window.total(), number(await window.text(".budget_savings .badge"))];
  await window.click("Try it");
  await expect.poll(() => window.total()).toBe(before - promised);
  await window.click("Undo", ".notice");

  await window.click("refund_order:", ".budget_slices");
  await window.sees(".budget_rendering", '<function>{"description": "Refund');
  await window.click("reason", ".budget_parts");
  await window.click("Edit", ".budget_icicle");
  await window.focusIs("Type of reason");
});

test("the edit that lost the cache is named, and the conversation is priced on other models", async () => {
  const window = await oversized();
  await window.click("Model: claude-opus-5");
  await window.click("gpt-6.2-sol", ".menu");
  await window.click("Step", ".header");
  for (const text of ["And before that?", "Order 88285.", "Thanks."]) {
    await window.fill(text.startsWith("Order") ? "The model's text" : "Question", text);
    await window.advance(text.startsWith("Order") ? "done" : "2 Call");
  }
  await window.click("Budget", ".header");
  const label = async () =>
    (await window.browser.$(".budget_charges li:last-child .budget_charge")).getAttribute("aria-label");
  expect(number((await label()).split("read")[0])).toBeGreaterThan(40_000);
  await window.click("lookup_order", ".sidebar");
  await window.fill("Description", "Edited.");
  await window.click("Budget", ".header");
  await window.sees(".budget_charges", "Before request 4: lookup_order has a new description");
  expect(await label()).toMatch(/^0 read from cache/);

  await window.choose("Add a model", "claude-haiku-4-5");
  const price = async () =>
    number(await window.text(".budget_forecasts tbody tr:last-child td:nth-of-type(3)"));
  await window.sees(".budget_forecasts tbody tr:last-child", "claude-haiku-4-5");
  const thousand = await price();
  await window.fill("conversations", "10000");
  await expect.poll(async () => (await price()) / thousand).toBeCloseTo(10, 0);
});

test("Count exactly asks the provider, and a reply's usage anchors the next request", async () => {
  const counts = Array(5).fill(countEndpoint({ get_tide: 100, get_wind: 140 }));
  const server = await provider(...counts, reply("anthropic", { text: "Seven." }));
  const request = {
    tools: [tide, { ...tide, name: "get_wind" }],
    messages: [{ role: "user", content: "Tide?" }],
  };
  const window = await (await desktop(connectedTo(server.url, "anthropic"))).launch(file(request));
  expect(server.requests).toEqual([]);
  expect(await window.count(".footer_total [aria-label=about]")).toBe(1);
  await window.click("Count exactly");
  await window.sees(".footer", "Next request = 550");
  expect(await window.count(".footer_total [aria-label=about]")).toBe(0);
  expect(await window.texts("[data-tool] .tokens")).toEqual(["100", "140"]);
  await window.click("Step", ".header");
  await window.advance("done");
  await window.sees(".footer", "reported, plus an estimate");
  await window.sees(".footer", "Unexplained");
  expect(Math.abs((await window.total()) - INPUT_TOKENS)).toBeLessThan(15);
  await window.fill("Question", "And wind?");
  await window.click("Budget", ".header");
  await expect
    .poll(async () => (await window.texts(".budget_charges .tokens"))[0])
    .toBe(String(INPUT_TOKENS));
});

test("one reply calibrates a model that was never measured, for the command line too", async () => {
  const server = await provider(reply("anthropic", { text: "Seven." }));
  const request = file({
    model: "claude-next",
    tools: [tide],
    messages: [{ role: "user", content: "Tide?" }],
  });
  const own = await desktop(connectedTo(server.url, "anthropic"));
  const window = await own.launch(request);
  await window.sees(".footer", "not measured");
  await window.click("Step", ".header");
  await window.advance("done");
  const counted = async () =>
    (await toolroom(["tokens", request, "--json"], { env: { TOOLROOM_HOME: own.home } })).json();
  await expect.poll(async () => (await counted()).accuracy.calibrated).toBe(true);
  expect(Math.abs((await counted()).total - INPUT_TOKENS)).toBeLessThan(5);
});

test("the footer's error widens as Russian is written, and a total with a part left out is a lower bound", async () => {
  const stated = async (window) => Number((await window.text(".footer")).match(/±([\d.]+)%/)[1]);
  const window = await openWindow(file({ model: "claude-opus-5", tools: [tide], messages: [] }));
  await window.sees(".footer", "estimate ±");
  const [english, tokens] = [await stated(window), await window.total()];
  await window.fill("Description", "Возвращает время следующего прилива в порту. ".repeat(8));
  await expect.poll(() => window.total()).toBeGreaterThan(tokens + 100);
  expect(await stated(window)).toBeGreaterThan(english + 1);
  await window.quit();

  const search = { type: "web_search_20250305", name: "web_search" };
  const partial = await openWindow(file({ model: "claude-opus-5", tools: [tide, search], messages: [] }));
  await partial.sees(".footer", "Next request at least");
  await partial.sees(".footer", "Not counted: providers' own tools.");
});

test("on a calibrated model, GitHub's tools have the same tokens everywhere", async (context) => {
  const counted = 56_000;
  const answer = {
    type: "message",
    role: "assistant",
    content: [{ type: "tool_use", id: "toolu_1", name: "get_me", input: {} }],
    stop_reason: "tool_use",
    usage: { input_tokens: counted, output_tokens: 20 },
  };
  const server = await provider(json(answer));
  const { tools } = JSON.parse(readFileSync(outside(context, "tools/mcp-github.json"), "utf8"));
  const request = file({
    model: "claude-next",
    tools: tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      input_schema: inputSchema,
    })),
    messages: [{ role: "user", content: "Who am I?" }],
  });
  const own = await desktop(connectedTo(server.url, "anthropic", { stream: false }));
  const window = await own.launch(request);
  await window.click("Step", ".header");
  await window.advance("3 Execute");
  await window.click("Result of get_me");
  await window.paste(JSON.stringify({ rows: Array(90).fill({ id: 1, log: "word ".repeat(30) }) }, null, 1));
  await window.click("Budget", ".header");
  await window.sees(".budget_forecasts tbody tr:first-child", "calibrated");
  const whole = await window.total();
  const cell = async (css) => number(await window.text(css));
  const forecast = (model) => window.browser.$(`//tr[th="${model}"]/td[2]`).getText().then(number);
  expect(await forecast("claude-next")).toBe(counted + whole);
  const takesOff = async (promised) => {
    await expect.poll(() => window.total()).toBe(whole - promised);
    await window.click("Undo", ".notice");
    await expect.poll(() => window.total()).toBe(whole);
  };

  const largest = await cell(".budget_tool-table tbody tr:first-child td:nth-of-type(2)");
  await window.click(`Tick ${await window.text(".budget_tool-table tbody tr:first-child .mono")}`);
  await window.sees(".budget_tool-table header", `1 ticked, ${largest.toLocaleString("en")} tokens`);
  await window.click("Switch off", ".budget_tool-table header");
  await takesOff(largest);

  const attempt = async (title) => {
    const card = await window.browser.$(`//section[contains(h2, "${title}")]`);
    const promised = number(await card.$(".badge").getText());
    await card.$("button").click();
    return promised;
  };
  await takesOff(await attempt("Switch off 116 tools"));

  const elsewhere = await forecast("gpt-6.2-sol");
  await window.sees(".budget_savings", "What the search itself takes is not known");
  const deferring = await attempt("Defer 116 tools");
  await window.sees(".budget_forecasts", "116 deferred tools sent in full");
  await window.settled();
  expect(await forecast("gpt-6.2-sol")).toBe(elsewhere);
  const column = await window.texts(".budget_tool-table tbody td:nth-of-type(2)");
  expect(column.filter((tokens) => tokens !== "0")).toHaveLength(1);
  await takesOff(deferring);

  const trimming = await attempt("Drop the field");
  await window.sees(".trimmer pre", '"id": 1');
  const [before, after] = (await window.text(".trimmer_before-after")).match(/[\d,]+/g).map(number);
  expect(before - after).toBe(trimming);
  await window.click("Use the trimmed result");
  await expect.poll(() => window.total()).toBe(whole - trimming);
});
