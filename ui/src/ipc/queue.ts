// One ordered queue to the engine. One intent is under way at a time, and nothing waits for it to draw a key.

import { flushSync } from "react-dom";
import type { Intent, Update, View } from "./bindings";
import { host } from "./host";
import { dismissAll, goOn, notify, offerUndo } from "./notices";
import { painted } from "./paint";
import { patched } from "./patch";
import { engine } from "./store";

/**
 * An intent, or a function that makes one when its turn comes, and so sees what earlier intents changed.
 * The function may decide to send nothing, and give the reason to show the user or null for none.
 */
export type LazyIntent = Intent | (() => LazyIntent | { refusal: string | null });

interface Waiting {
  lazy: LazyIntent;
  /** Identifies a text field. Each of its intents holds the whole text, so of several in a row only the last is sent. */
  field?: unknown;
  answer: (update: Update) => void;
  answered: Promise<Update>;
}

const waiting: Waiting[] = [];

/** Sends an intent. A refusal is the caller's to show. */
export function attempt(lazy: LazyIntent, field?: unknown): Promise<Update> {
  const last = waiting.at(-1);
  if (last && field !== undefined && last.field === field) {
    last.lazy = lazy;
    return last.answered;
  }
  let answer: Waiting["answer"] = () => {};
  const answered = new Promise<Update>((resolve) => {
    answer = resolve;
  });
  waiting.push({ lazy, field, answer, answered });
  void drain();
  return answered;
}

/** Sends an intent, and shows a refusal as a notice. When it settles, the page shows the outcome. */
export async function send(lazy: LazyIntent, field?: unknown): Promise<Update> {
  const update = await attempt(lazy, field);
  if (update.refusal) notify(update.refusal, "error");
  return update;
}

const SYNC = "sync";

export const sync = () => send({ type: "sync" }, SYNC);

let isDraining = false;

/** Whatever drives the window can wait for this mark to go, which means that the page is up to date. */
function markBusy() {
  const { view } = engine.getState();
  if (isDraining || view?.stale.length || view?.project.importing) document.body.dataset.busy = "yes";
  else delete document.body.dataset.busy;
}

async function drain() {
  if (isDraining) return;
  isDraining = true;
  markBusy();
  while (waiting.length > 0) {
    // A key is painted first, and only then sent.
    if (waiting[0]?.field !== undefined && waiting[0].field !== SYNC) await painted();
    const next = waiting.shift();
    next?.answer(await deliver(next.lazy));
  }
  isDraining = false;
  markBusy();
}

async function deliver(lazy: LazyIntent): Promise<Update> {
  try {
    let intent: LazyIntent | { refusal: string | null } = lazy;
    while (typeof intent === "function") intent = intent();
    if (!("type" in intent)) return unchanged(intent.refusal);
    const update = await host.dispatch(intent);
    show(update, following(update) ?? (await wholeView()));
    return update;
  } catch (error) {
    return unchanged(String(error));
  }
}

function unchanged(refusal: string | null): Update {
  return { patch: [], refusal, output: null, change: null, notices: [] };
}

/** The page has missed a patch, so no later one can be trusted until it has the whole view again. */
let isBehind = false;

/** The view after the update, or undefined if its patch does not apply. */
function following({ patch }: Update): View | undefined {
  try {
    return isBehind ? undefined : patched(engine.getState().view, patch);
  } catch {
    return undefined;
  }
}

async function wholeView(): Promise<View> {
  isBehind = true;
  const { patch, notices } = await host.dispatch({ type: "hello" });
  const view = patched(undefined, patch);
  isBehind = false;
  for (const notice of notices) notify(notice, "lasting");
  return view;
}

function show({ notices, output, change }: Update, view: View) {
  const before = engine.getState().view;
  flushSync(() => engine.setState({ view }));
  // A notice is about the project that was open when it appeared.
  if (view.project.serial !== before?.project.serial) dismissAll();
  else if (output?.type === "undone") goOn(before.project.latestChange);
  else if (view.project.latestChange !== before.project.latestChange || view.selection !== before.selection)
    goOn(null);
  for (const notice of notices) notify(notice, "lasting");
  if (output?.type === "edited" && output.notice) offerUndo(output.notice, change);
}

export async function connect() {
  const [catalog] = await Promise.all([host.catalog(), send({ type: "hello" })]);
  engine.setState({ catalog });
}

export async function followBackgroundChanges() {
  await host.on("stale", sync);
  // The view may have gone stale before the page was listening.
  await sync();
}
