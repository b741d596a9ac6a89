const grouped = new Intl.NumberFormat("en");

export const figure = (count: number): string => grouped.format(count);

export const counted = (count: number, noun: string): string =>
  `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export const signed = (count: number): string => `${count < 0 ? "−" : "+"}${figure(Math.abs(count))}`;

const twoDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

export const percent = (part: number, whole: number): string =>
  `${twoDigits.format((part / Math.max(whole, 1)) * 100)}%`;

export function dollars(amount: number): string {
  const digits =
    amount < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: amount < 100 ? 2 : 0 };
  return new Intl.NumberFormat("en", { style: "currency", currency: "USD", ...digits }).format(amount);
}
