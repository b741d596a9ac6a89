// The real window, driven as a user would: by what controls are called.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Key } from "webdriverio";

export { Key };

export class Window {
  constructor(browser, desktop, driver) {
    Object.assign(this, { browser, desktop, driver });
  }

  /** The control inside `within` with this label or text, or the start of it. */
  async control(name, within = "body") {
    const find = (name, within) => {
      if (document.body.dataset.busy) return null;
      const scope = [...document.querySelectorAll(within)];
      const all = scope.flatMap((part) => [
        ...part.querySelectorAll("[aria-label], button, label, summary, [role^=menuitem], [role=option]"),
      ]);
      const words = (element) => element.textContent.replace(/\s+/g, " ").trim();
      const found =
        all.find(
          (element) =>
            element.getAttribute("aria-label") === name &&
            element.matches("button, input, textarea, select, [contenteditable]"),
        ) ??
        all.find((element) => words(element) === name) ??
        all.find((element) => name.endsWith(":") && element.getAttribute("aria-label")?.startsWith(name)) ??
        all.find(
          (element) => element.matches("button, label, summary, [role]") && words(element).startsWith(name),
        );
      found?.scrollIntoView({ block: "nearest" });
      return found;
    };
    return this.browser.$(
      await this.browser.waitUntil(() => this.browser.execute(find, name, within), {
        timeoutMsg: `There is no “${name}” in ${within}`,
      }),
    );
  }

  async click(name, within) {
    await (await this.control(name, within)).click();
  }

  /** Opens a menu and chooses an item. */
  async choose(menu, item, within) {
    await this.click(menu, within);
    await this.click(item, ".menu");
    await expect.poll(() => this.count(".menu")).toBe(0);
    await this.settled();
  }

  async select(name, option, within) {
    await (await this.control(name, within)).selectByVisibleText(option);
    await this.settled();
  }

  /** Replaces a field's text. */
  async fill(name, text, within) {
    await this.click(name, within);
    await this.press(Key.Control, "a");
    await (text === "" ? this.press(Key.Backspace) : this.type(text));
  }

  /** Types wherever the focus is, as fast as the driver can. */
  async type(text) {
    const active = await this.browser.getActiveElement();
    await this.browser.elementSendKeys(Object.values(active)[0], text);
  }

  async press(...keys) {
    const chord = this.browser.action("key");
    for (const key of keys) chord.down(key);
    for (const key of keys.toReversed()) chord.up(key);
    await chord.perform(true);
  }

  async paste(text) {
    await this.browser.execute((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.activeElement.dispatchEvent(
        new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
      );
    }, text);
  }

  async command(label) {
    await this.press(Key.Control, "k");
    await this.focusIs("Search or run");
    await this.type(label + Key.Enter);
    await this.settled();
  }

  async focusIs(label) {
    const name = () =>
      document.activeElement.getAttribute("aria-label") ??
      document.getElementById(document.activeElement.getAttribute("aria-labelledby"))?.textContent;
    await expect.poll(() => this.browser.execute(name)).toBe(label);
  }

  /** The primary action, and the step that it should lead to. */
  async advance(to) {
    await this.press(Key.Control, Key.Enter);
    await this.isAt(to);
  }

  async isAt(step) {
    if (step === "done") await expect.poll(() => this.count(".step_cycle [data-phase=current]")).toBe(0);
    else await this.sees(".step_cycle [data-phase=current]", step);
  }

  /** What the page shows once every intent is answered and no figure is stale. */
  async texts(css) {
    await this.browser.executeAsync((done) => {
      const look = () => (document.body.dataset.busy ? setTimeout(look, 10) : done());
      look();
    });
    return this.textsNow(css);
  }

  textsNow(css) {
    return this.browser.execute(
      // biome-ignore lint/performance/useDomNodeTextContent: only what is visible counts, with its line breaks
      (css) => [...document.querySelectorAll(css)].map((element) => element.value || element.innerText),
      css,
    );
  }

  async text(css) {
    return (await this.texts(css)).join("\n");
  }

  async count(css) {
    return (await this.texts(css)).length;
  }

  async sees(css, text) {
    await expect.poll(() => this.text(css)).toContain(text);
  }

  /** The footer's total. */
  async total() {
    await this.settled();
    return Number((await this.text(".footer .footer_total")).replace(/\D/g, ""));
  }

  /** Waits until the engine has answered every intent, no figure is stale, and what was done is on disk. */
  async settled() {
    await this.browser.executeAsync((done) => {
      const look = () =>
        document.querySelector("[data-busy], [data-loading], .type-ahead") ? setTimeout(look, 10) : done();
      // Effects that follow the last press may send more intents, and they have run by the next frame.
      requestAnimationFrame(() => setTimeout(look));
    });
    await expect.poll(() => this.text(".header_saving")).not.toBe("saving");
  }

  async folder() {
    return (await (await this.browser.$(".header_project button")).getAttribute("title")).replace(
      "Project ",
      "",
    );
  }

  /** `toolroom.json`, as text. */
  async saved() {
    await this.settled();
    return readFileSync(join(await this.folder(), "toolroom.json"), "utf8");
  }

  async schema(index = 0) {
    return JSON.parse(await this.saved()).tools.at(index).schema;
  }

  /** Presses one of the buttons that copy, and reads the real clipboard. */
  async copied(button) {
    await this.click(button);
    await this.sees(".notice", "Copied");
    await this.click("Dismiss");
    return this.desktop.run("xclip", "-out", "-selection", "clipboard");
  }

  /** Real key events, which reach the native menus first. */
  realKeys(...keys) {
    this.desktop.run("xdotool", "windowfocus", "--sync", this.xid(), ...keys);
  }

  /** Types a path into the system's file dialog. */
  async pickInDialog(title, path) {
    this.desktop.needsX11();
    const find = () =>
      spawnSync("xdotool", ["search", "--onlyvisible", "--name", title], {
        env: this.desktop.env,
        encoding: "utf8",
      }).stdout.trim();
    await expect.poll(find).not.toBe("");
    const dialog = find();
    this.desktop.run(
      "xdotool",
      "windowfocus",
      "--sync",
      dialog,
      "sleep",
      "0.5",
      "key",
      "ctrl+l",
      "ctrl+a",
      "type",
      path,
    );
    // The dialog ignores Enter while it is still completing the path.
    for (let tries = 0; tries < 10 && find() === dialog; tries++)
      this.desktop.run("xdotool", "key", "Return", "sleep", "1");
    expect(find()).toBe("");
  }

  /** With the native menus. */
  screenshot(path) {
    this.desktop.run("import", "-window", this.xid(), path);
  }

  xid() {
    return this.desktop.run("xdotool", "search", "--onlyvisible", "--name", "^Toolroom$").trim();
  }

  /** Quits as a user does, and waits for the program to end. */
  async quit() {
    await this.press(Key.Control, "q").catch(() => {});
    await expect
      .poll(() => spawnSync("pgrep", ["-r", "R,S,D", "-P", String(this.driver.pid)]).status)
      .toBe(1);
    await this.driver.end();
  }
}
