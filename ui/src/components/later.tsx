// Code that the first page does not need loads once that page has painted. React's own `lazy` would wait for a
// component's first use, and then hold it back for 300 ms.

import type { ComponentType, ReactNode } from "react";
import { create } from "zustand";

const waiting: (() => Promise<void>)[] = [];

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

/** One at a time: given several at once, WebKit may run a module before one that it imports. */
export async function loadTheRest() {
  for (const load of waiting) await load();
}
