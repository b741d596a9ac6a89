const grouped = new Intl.NumberFormat("en");

export const figure = (count: number): string => grouped.format(count);

export const counted = (count: number, noun: string): string =>
  `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
