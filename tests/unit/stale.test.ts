import { expect, test, vi } from "vitest";
import { markStaleFigures } from "../../ui/src/ipc/stale";
import { engine } from "../../ui/src/ipc/store";

test("a figure is dimmed only once it has itself been stale for a while", () => {
  vi.useFakeTimers();
  vi.stubGlobal("window", globalThis);
  vi.stubGlobal("document", { body: { dataset: {} } });
  markStaleFigures();
  const after = (time, ...stale) => {
    engine.setState({ view: { stale } });
    vi.advanceTimersByTime(time);
    return document.body.dataset.stale;
  };
  expect(after(150, "counts", "code")).toBeUndefined();
  expect(after(100, "code")).toBe("code");
  expect(after(150, "counts", "code")).toBe("code");
  expect(after(100, "counts", "code")).toBe("code counts");
  expect(after(0)).toBeUndefined();
});
