import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";
import { outside, project } from "../support/files";
import { Key } from "../support/window";

/** The texts among these elements that are cut short. */
const cut = (window, css) =>
  window.browser.execute(
    (css) =>
      [...document.querySelectorAll(css)]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map((element) => element.value ?? element.textContent),
    css,
  );

test("a long name folds the start that it shares, and is whole on focus", async () => {
  const start = "mcp__harbour_office_of_the_port_authority__transfer_to_";
  const tools = ["seat_booking_agent", "cancellation_agent", "compensation_agent"].map((own) => ({
    name: start + own,
    schema: { type: "object", properties: { the_identifier_of_the_booking_to_change: { type: "string" } } },
  }));
  const window = await openWindow(project({ tools }));
  await window.settled();
  expect(await cut(window, ".sidebar .ellipsis.name_shared, .sidebar .name_middle")).toEqual([
    start,
    start,
    start,
  ]);
  expect(await cut(window, ".schema_name input")).toEqual([]);
  await window.click(`Send ${tools[1].name}`);
  await window.press(Key.Tab);
  await window.sees(".whole-text", tools[1].name);
});

test("GitHub's tools keep their own words in the sidebar, and the chart names the dearest", async (context) => {
  const window = await openWindow(outside(context, "tools/mcp-github.json"));
  await window.settled();
  expect(await cut(window, ".sidebar .name_middle")).toEqual([]);
  await window.click("Budget", ".header");
  await expect.poll(() => window.count(".budget_parts li")).toBe(6);
  const inTable = await window.texts(".budget_tool-table tbody th .mono");
  expect([await window.texts(".budget_parts .mono"), inTable.length < 40]).toEqual([
    inTable.slice(0, 6),
    true,
  ]);
});
