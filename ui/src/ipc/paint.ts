/** Resolves after the next frame is painted, or after 100 ms, since a hidden window paints no frames. */
export const painted = () =>
  new Promise<void>((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, 100);
  });

/** Records a performance mark after the next frame is painted. The launch benchmark reads it. */
export const mark = (name: string) => requestAnimationFrame(() => setTimeout(() => performance.mark(name)));
