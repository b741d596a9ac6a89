/** Moves the focus to the element with this `data-spot`, and says whether there is one. */
export function focusSpot(spot: string, select = false): boolean {
  const element = document.querySelector<HTMLElement>(`[data-spot="${CSS.escape(spot)}"]`);
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
  if (select && element instanceof HTMLInputElement) element.select();
  return element !== null;
}

export function isTyping(): boolean {
  return document.activeElement?.matches("input:not([type=checkbox]), textarea, [contenteditable]") ?? false;
}
