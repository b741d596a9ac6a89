// Buttons, checkboxes, tabs and the other small controls that every view uses.

import { CornerDownLeft, type LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes, ReactNode } from "react";

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>;

export function Button({ className = "", ...rest }: ButtonProps) {
  return <button type="button" className={`button ${className}`} {...rest} />;
}

export function IconButton({
  icon: Icon,
  label,
  className = "",
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className={`icon ${className}`} aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  /** This is shown beside the box. If there is none, `label` names the box for screen readers. */
  children?: ReactNode;
  label?: string;
  title?: string;
}

export function Checkbox({ checked, onChange, children, label, title }: CheckboxProps) {
  return (
    <label className="checkbox" title={title ?? label}>
      <input
        type="checkbox"
        aria-label={label}
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      {children}
    </label>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
}

interface TabsProps<T extends string> extends ChoiceProps<T> {
  /** A tab gets a dot if this says what waits for the user there. */
  waiting?: Partial<Record<T, string | null>>;
}

export function Tabs<T extends string>({ label, value, options, waiting, onChange }: TabsProps<T>) {
  return (
    <fieldset className="tabs" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          title={waiting?.[option] ?? undefined}
          data-waiting={waiting?.[option] ? "" : undefined}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  const pick = (index: number) => {
    const option = options[index];
    if (option) onChange(option[0]);
  };
  const chosen = options.findIndex(([option]) => option === value);
  return (
    <select aria-label={label} value={chosen} onChange={({ target }) => pick(Number(target.value))}>
      {/* The first option would pass for a choice that is gone, such as a deleted connection. */}
      {chosen < 0 && <option value={chosen} disabled />}
      {options.map(([, text], index) => (
        <option key={index} value={index}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** One line of a form in a dialog. */
export function Labelled({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="labelled">
      <span>{label}</span>
      <div>
        {children}
        {hint && <p className="hint">{hint}</p>}
      </div>
    </div>
  );
}

/** A scrolling region. It takes the focus itself, so that the keyboard can scroll it even if it holds no control. */
export function Scroller({
  label,
  className,
  children,
}: {
  label: string;
  className: string | undefined;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what has the focus
    <section className={`scroll ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export const modifier = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

/** Shows a shortcut. Enter is an icon, because searching the system for a font with ↵ would slow the launch. */
export function Keys({ keys }: { keys: string }) {
  return (
    <kbd>
      {modifier} {keys === "↵" ? <CornerDownLeft role="img" aria-label="Enter" /> : keys}
    </kbd>
  );
}
