/** Settles once the next frame has been painted. A window that is out of sight paints none, and does not wait. */
export const painted = () =>
  new Promise<void>((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 100);
  });

/** Notes when the next frame has been painted, for the benchmark of launching. */
export const mark = (name: string) => requestAnimationFrame(() => setTimeout(() => performance.mark(name)));
