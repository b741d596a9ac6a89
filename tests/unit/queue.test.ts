// The page's queue of intents, against a host whose answers each test gives by hand.

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { useNotices } from "../../ui/src/ipc/notices";
import { attempt, send } from "../../ui/src/ipc/queue";
import { engine } from "../../ui/src/ipc/store";

const [dispatched, frames] = vi.hoisted(() => [[], []]);

vi.mock("../../ui/src/ipc/host", () => ({
  host: {
    dispatch: (intent) => new Promise((resolve, reject) => dispatched.push({ intent, resolve, reject })),
  },
}));

vi.mock("../../ui/src/ipc/paint", () => ({ painted: () => new Promise((done) => frames.push(done)) }));
vi.stubGlobal("document", { body: { dataset: {} } });

beforeEach(() => engine.setState({ view: { project: { serial: 1 }, stale: [] } }));

afterEach(async () => {
  while (document.body.dataset.busy) await answer();
  dispatched.length = 0;
  useNotices.setState({ all: [] });
});

const notices = () => useNotices.getState().all.map(({ text, kind }) => [kind, text]);

/** Lets every promise that can settle do so. */
const idle = () => new Promise(setImmediate);

const sent = () => dispatched.map(({ intent }) => intent.type);

async function answer(update = {}) {
  const nothing = {
    patch: [],
    refusal: null,
    output: null,
    change: null,
    notices: [],
  };
  dispatched.at(-1).resolve({ ...nothing, ...update });
  await idle();
}

async function paint() {
  for (const done of frames.splice(0)) done();
  await idle();
}

const wholeView = (value) => ({
  patch: [{ op: "replace", path: "", value: { project: { serial: 1 }, stale: [], ...value } }],
});

test("intents go one at a time and in order, and the page is busy until the last is answered", async () => {
  for (const type of ["a", "b"]) void send({ type });
  expect(sent()).toEqual(["a"]);
  await answer();
  expect([sent(), document.body.dataset.busy]).toEqual([["a", "b"], "yes"]);
  await answer();
  expect(document.body.dataset.busy).toBeUndefined();
});

test("a key is painted before it is sent, and the keys of one field that wait together go as one", async () => {
  const field = {};
  const answers = ["h", "he", "hey"].map((type) => send({ type }, field));
  await idle();
  expect(sent()).toEqual([]);
  await paint();
  await answer({ output: "done" });
  expect(sent()).toEqual(["hey"]);
  expect((await Promise.all(answers)).map(({ output }) => output)).toEqual(["done", "done", "done"]);
});

test("a field's text never overtakes another intent, nor replaces text that is already on its way", async () => {
  const field = {};
  void send({ type: "one" }, field);
  await paint();
  void send({ type: "two" }, field);
  void send({ type: "advance" });
  void send({ type: "three" }, field);
  for (let turn = 0; turn < 4; turn++) {
    await answer();
    await paint();
  }
  expect(sent()).toEqual(["one", "two", "advance", "three"]);
});

test("an intent that is made in its turn sees what the earlier ones changed", async () => {
  void send({ type: "rename" });
  void send(() => ({ type: `describe ${engine.getState().view.name}` }));
  await answer(wholeView({ name: "harbour" }));
  expect(sent()).toEqual(["rename", "describe harbour"]);
});

test("an intent that is withdrawn in its turn sends nothing, and its reason is shown", async () => {
  void send(() => () => ({ refusal: "It is gone" }));
  void send({ type: "next" });
  await idle();
  expect([sent(), notices()]).toEqual([["next"], [["error", "It is gone"]]]);
});

test("a patch changes only its target, whatever characters its keys hold", async () => {
  const other = { rows: [1] };
  void send({ type: "hello" });
  await answer(wholeView({ other, counts: { "/a~b": 1 }, list: [1, 3] }));
  void send({ type: "edit" });
  const patch = [
    { op: "replace", path: "/counts/~1a~0b", value: 2 },
    { op: "add", path: "/list/1", value: 2 },
  ];
  await answer({ patch });
  expect(engine.getState().view).toMatchObject({ other, counts: { "/a~b": 2 }, list: [1, 2, 3] });
  expect(engine.getState().view.other).toBe(other);
});

test("send shows a refusal, and attempt leaves it to the caller", async () => {
  const attempted = attempt({ type: "a" });
  await answer({ refusal: "No" });
  expect([(await attempted).refusal, notices()]).toEqual(["No", []]);
  void send({ type: "b" });
  await answer({ refusal: "Never" });
  expect(notices()).toEqual([["error", "Never"]]);
});

test("a host that fails refuses that intent, and the queue goes on", async () => {
  const failed = attempt({ type: "a" });
  void send({ type: "b" });
  dispatched[0].reject("Toolroom failed");
  expect((await failed).refusal).toBe("Toolroom failed");
  await idle();
  expect(sent()).toEqual(["a", "b"]);
});

test("spliced text joins what is there, and the page is busy until no figure is stale", async () => {
  void send({ type: "hello" });
  await answer(wholeView({ reply: "High tide", stale: ["counts"] }));
  expect(document.body.dataset.busy).toBe("yes");
  void send({ type: "sync" });
  await answer({
    patch: [
      { op: "splice", path: "/reply", head: 9, tail: 0, text: " at six" },
      { op: "remove", path: "/stale/0" },
    ],
  });
  expect([engine.getState().view.reply, document.body.dataset.busy]).toEqual(["High tide at six", undefined]);
});

test.each([
  ["a place that is not there", { op: "replace", path: "/tool/name", value: "tide" }],
  ["text that is not there", { op: "splice", path: "/reply", head: 0, tail: 0, text: " at six" }],
])("after a patch to %s, the page asks for the whole view before anything else", async (_, change) => {
  void send({ type: "hello" });
  await answer(wholeView({ name: "old" }));
  const edit = send({ type: "edit" });
  void send(() => ({ type: `describe ${engine.getState().view.name}` }));
  const output = { type: "exported" };
  await answer({
    patch: [{ op: "replace", path: "/name", value: "half" }, change],
    output,
    notices: ["Kept"],
  });
  expect([sent(), engine.getState().view.name]).toEqual([["hello", "edit", "hello"], "old"]);
  await answer(wholeView({ name: "new" }));
  expect(await edit).toMatchObject({ refusal: null, output });
  expect([sent().at(-1), notices()]).toEqual(["describe new", [["lasting", "Kept"]]]);
});

test("until the whole view has come, no later patch is applied", async () => {
  void send({ type: "hello" });
  await answer(wholeView({ count: 1 }));
  void send({ type: "edit" });
  await answer({ patch: [{ op: "remove", path: "/tool/name" }] });
  dispatched.at(-1).reject("Toolroom failed");
  await idle();
  void send({ type: "sync" });
  await answer({ patch: [{ op: "replace", path: "/count", value: 2 }] });
  expect([sent().slice(-2), engine.getState().view.count]).toEqual([["sync", "hello"], 1]);
  await answer(wholeView({ count: 3 }));
  expect(engine.getState().view.count).toBe(3);
});
