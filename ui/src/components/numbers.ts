/** Writes a whole number with thousands separators. It avoids `Intl`, whose first use adds 10 ms to the launch. */
export const figure = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const counted = (count: number, noun: string): string =>
  `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export const signed = (count: number): string => `${count < 0 ? "−" : "+"}${figure(Math.abs(count))}`;

export const percent = (part: number, whole: number): string =>
  `${((part / Math.max(whole, 1)) * 100).toLocaleString("en", { maximumSignificantDigits: 2 })}%`;

export function dollars(amount: number): string {
  const digits =
    amount < 1
      ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }
      : { maximumFractionDigits: amount < 100 ? 2 : 0 };
  return new Intl.NumberFormat("en", { style: "currency", currency: "USD", ...digits }).format(amount);
}

/** For a sum that is promised as the most, which rounding must not lower. */
export const dollarsUp = (amount: number) => `$${(Math.ceil(amount * 100 - 1e-9) / 100).toFixed(2)}`;

/** Writes a rate from 0 to 1 as a whole percentage. */
export const wholePercent = (rate: number): string => `${Math.round(rate * 100)}%`;

/** Follows a count of input tokens. */
export const fromCache = (tokens: number) => (tokens > 0 ? ` (${figure(tokens)} from the cache)` : "");
