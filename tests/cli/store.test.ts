// A write that reported success is there, and a command that only reads changes no file.

import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { post, recording, recordings } from "../support/agent";
import { toolroom } from "../support/cli";
import { editProject, file, project, readProject, root, scratch, seeded, tide } from "../support/files";
import { steadyProvider } from "../support/provider";
import { reply } from "../support/replies";

const stored = (folder, name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
const namesIn = (folder, name) =>
  stored(folder, name)
    .tools.map((tool) => tool.name)
    .toSorted();
const numbered = (stem, count) => Array.from({ length: count }, (_, n) => `${stem}_${n}`);

function copyOf(fixture) {
  const folder = scratch();
  cpSync(join(root, "tests/fixtures", fixture), folder, { recursive: true });
  return folder;
}

const snapshot = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => [
    name,
    statSync(join(folder, name)).mtimeMs,
  ]);

test.for([
  ["format-1", ""],
  ["format-2/source", "project"],
  ["format-3", "project"],
])("%s is read without a change, and is saved as format 3", async ([fixture, inner]) => {
  const top = copyOf(fixture);
  const folder = join(top, inner);
  const before = snapshot(top);
  for (const [command, ...flags] of [["lint"], ["tokens"], ["diff"], ["export", "--to", "mcp"]])
    expect((await toolroom([command, folder, ...flags])).code).toBeLessThan(2);
  expect(snapshot(top)).toEqual(before);
  expect((await toolroom(["import", file({ name: "added" }, "more.json"), "-o", folder])).code).toBe(0);
  const formats = ["toolroom.json", "imported.json", "sources.json"].map(
    (name) => stored(folder, name).format,
  );
  expect(formats).toEqual([3, 3, 3]);
});

test("a stored project in format 3 writes its edit to its source", async () => {
  const top = copyOf("format-3");
  expect((await toolroom(["apply", join(top, "project"), "--source", top])).code).toBe(0);
  expect(stored(top, "tools.json")[0].description).toBe("The next high tide at a port.");
});

test.for([
  ["a project", () => project({ tools: [] })],
  ["an empty folder", () => scratch()],
  ["a new folder", () => join(scratch(), "in", "here")],
])("imports at once into %s all arrive", async ([, place]) => {
  const [folder, names] = [place(), numbered("tool", 10)];
  const ran = await Promise.all(
    names.map((name) => toolroom(["import", file({ ...tide, name }, `${name}.json`), "-o", folder])),
  );
  expect(ran.map(({ code, err }) => [code, err])).toEqual(names.map(() => [0, ""]));
  expect([namesIn(folder, "toolroom.json"), namesIn(folder, "imported.json")]).toEqual([names, names]);
  expect(
    stored(folder, "sources.json")
      .sources.flatMap(({ tools }) => tools)
      .toSorted(),
  ).toEqual(names);
});

async function recorder(folder) {
  const server = await steadyProvider(reply("openai-chat", { text: "Done." }));
  const proxy = await recording(["-o", folder, "--upstream", server.url]);
  const askWith = async (name) => {
    const tools = [{ type: "function", function: { name, parameters: tide.input_schema } }];
    const body = { model: "gpt-5", tools, messages: [{ role: "user", content: `Use ${name}.` }] };
    await (await post(`${proxy.env.OPENAI_BASE_URL}/chat/completions`, body)).text();
  };
  return { ...proxy, askWith };
}

test("four recorders on one project keep every tool and every reply", async () => {
  const [folder, agents] = [join(scratch(), "project"), numbered("agent", 4)];
  await Promise.all(
    agents.map(async (agent) => {
      const proxy = await recorder(folder);
      for (const name of numbered(agent, 6)) await proxy.askWith(name);
      expect((await proxy.stop()).err).toContain("Recorded 6 requests in 6 conversations.");
    }),
  );
  expect(namesIn(folder, "toolroom.json")).toEqual(agents.flatMap((agent) => numbered(agent, 6)));
  expect(recordings(folder).map(({ summary }) => summary.traffic.replies)).toEqual([6, 6, 6, 6]);
});

test("a tool that cannot be added does not end the recording, and joins with a later request", async () => {
  const folder = project({ tools: [] });
  const [path, proxy] = [join(folder, "toolroom.json"), await recorder(folder)];
  const whole = readFileSync(path);
  writeFileSync(path, "<<<<<<< HEAD");
  await proxy.askWith("first");
  await expect.poll(() => recordings(folder)[0]?.exchanges[0].responses.length).toBe(1);
  writeFileSync(path, whole);
  await proxy.askWith("second");
  await proxy.askWith("first");
  expect((await proxy.stop()).err).toMatch(/tools were not added.*merge conflict.*Recorded 3 requests/s);
  expect(namesIn(folder, "toolroom.json")).toEqual(["first", "second"]);
});

test.for(["a new folder", "an empty folder"])(
  "Ctrl+C in a first import into %s leaves a whole project or none",
  async (place) => {
    const [source, random] = [file(numbered("tool", 200).map((name) => ({ ...tide, name }))), seeded()];
    let unfinished = 0;
    for (let round = 0; round < 12; round++) {
      const top = scratch();
      const folder = place === "a new folder" ? join(top, "project") : top;
      const running = toolroom(["import", source, "-o", folder]);
      let changes = round % 2 ? Math.floor(random() * 20) : 0;
      const watcher = watch(top, () => changes-- === 0 && running.child.kill("SIGINT"));
      await running;
      watcher.close();
      if (!existsSync(join(folder, "toolroom.json"))) {
        unfinished++;
        expect(existsSync(folder)).toBe(folder === top);
        expect((await toolroom(["import", source, "-o", folder])).code).toBe(0);
      }
      expect(namesIn(folder, "imported.json")).toEqual(namesIn(folder, "toolroom.json"));
      expect(stored(folder, "sources.json").sources).toMatchObject([{ tools: { length: 200 } }]);
      expect(readdirSync(top)).not.toContain(".toolroom-new");
    }
    expect(unfinished).toBeGreaterThan(0);
  },
);

test.for(["import again", "refresh", "apply"])(
  "a project that an interrupted 0.1 left without its imports is mended by: %s",
  async (way) => {
    const [source, folder] = [file([tide]), project()];
    if (way === "import again") await toolroom(["import", source, "-o", folder]);
    editProject(folder, ({ tools }) => (tools[0].description = "Reworded."));
    if (way === "refresh") {
      expect((await toolroom(["apply", folder, "--source", join(source, "..")])).err).toContain("--refresh");
      expect((await toolroom(["import", source, "--refresh", "-o", folder])).code).toBe(0);
    }
    expect((await toolroom(["apply", folder, "--source", source])).code).toBe(0);
    expect(JSON.parse(readFileSync(source, "utf8"))[0].description).toBe("Reworded.");
    expect(readProject(folder).tools).toMatchObject([{ name: tide.name, description: "Reworded." }]);
    expect((await toolroom(["diff", folder])).out).toContain("Nothing differs");
  },
);

test("an import that could not be remembered is refused, and changes nothing", async () => {
  const folder = project();
  writeFileSync(join(folder, "imported.json"), "<<<<<<< HEAD");
  const before = snapshot(folder);
  const ran = await toolroom(["import", file({ name: "added" }), "-o", folder]);
  expect([ran.code, ran.err, snapshot(folder)]).toEqual([
    2,
    expect.stringMatching(/imported\.json.*merge conflict/),
    before,
  ]);
  rmSync(join(folder, "toolroom.json"));
  expect((await toolroom(["import", file({ name: "added" }), "-o", folder])).err).toContain(
    "already has `imported.json`",
  );
});
