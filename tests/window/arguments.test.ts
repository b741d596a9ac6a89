import { expect, test } from "vitest";
import { openWindow } from "../support/desktop";
import { file } from "../support/files";
import { Key } from "../support/window";

test("a union keeps the form that was picked or typed in, though the value fits another", async () => {
  const text = { type: "string" };
  const contact = (name) => ({ type: "object", properties: { [name]: text }, additionalProperties: false });
  const properties = {
    depth: { anyOf: [{ type: "number" }, text] },
    to: { oneOf: [contact("email"), contact("phone")] },
  };
  const window = await openWindow(file({ name: "sound", input_schema: { type: "object", properties } }));
  await window.click("depth", ".arguments_fields");
  for (const key of "1.5") {
    await window.type(key);
    await window.settled();
  }
  await window.select("Form of to", "{phone}");
  await window.fill("phone", "555", ".arguments_fields");
  const asJson = async () => {
    await window.click("JSON", "[aria-label='Arguments as']");
    await window.settled();
    return JSON.parse(await window.text("[aria-label='Arguments as JSON']"));
  };
  await expect.poll(asJson).toEqual({ depth: 1.5, to: { phone: "555" } });

  await window.click("Form", "[aria-label='Arguments as']");
  await window.select("Form of depth", "string");
  await window.fill("depth", `x${Key.Backspace}2.5`, ".arguments_fields");
  await expect.poll(asJson).toMatchObject({ depth: "2.5" });
});
