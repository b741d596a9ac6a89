export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)];

/** The median time of `work` in milliseconds, after one run to warm up. */
export async function timed(work, runs = 7) {
  const times = [];
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return quantile(times.slice(1), 0.5);
}

export const report = (what, figure) => process.stdout.write(`| ${what} | ${figure} |\n`);

export const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
