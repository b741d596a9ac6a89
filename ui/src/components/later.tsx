// What the first frame does not need waits until that frame has been painted.

import type { ComponentType, ReactNode } from "react";
import { create } from "zustand";
import { painted } from "./paint";

const useHasPainted = create(() => false);

/** At launch, its children are drawn in the second frame. Nothing may move to make room for them. */
export function SecondFrame({ children }: { children: ReactNode }) {
  return useHasPainted() && children;
}

const waiting: (() => Promise<void>)[] = [];

/** Code that loads after the second frame. React's `lazy` would wait for its first use, and then for 300 ms. */
export function later<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  meanwhile?: ReactNode,
) {
  const useLoaded = create<{ Loaded?: ComponentType<Props> }>(() => ({}));
  waiting.push(async () => useLoaded.setState({ Loaded: await load() }));
  return (props: Props) => {
    const { Loaded } = useLoaded();
    return Loaded ? <Loaded {...props} /> : meanwhile;
  };
}

export async function completeThePage() {
  useHasPainted.setState(true, true);
  await painted();
  // One at a time: given several at once, WebKit has run a module before one that it imports.
  for (const load of waiting) await load();
}
