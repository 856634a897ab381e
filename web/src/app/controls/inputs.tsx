import type { ComponentChildren, JSX } from "preact";
import { useId, useState } from "preact/hooks";

export type Option = string | readonly [value: string, label: string];

interface Input<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  hint?: ComponentChildren;
  disabled?: boolean;
  /** Keeps the label for screen readers only. */
  bare?: boolean;
}

type Labelling = { id: string; "aria-describedby"?: string };

function Field(props: Pick<Input<unknown>, "label" | "hint" | "bare"> & { children: (ids: Labelling) => JSX.Element }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={props.bare ? "unseen" : undefined}>
        {props.label}
      </label>
      {props.children({ id, "aria-describedby": props.hint ? `${id}-hint` : undefined })}
      {props.hint && <small id={`${id}-hint`}>{props.hint}</small>}
    </div>
  );
}

interface TextProps extends Input<string> {
  placeholder?: string;
  required?: boolean;
  code?: boolean;
  /** Makes it a text area. */
  lines?: number;
}

export function TextField({ value, onChange, placeholder, required, disabled, code, lines, ...field }: TextProps) {
  const shared = {
    value,
    placeholder,
    required,
    disabled,
    class: code ? "code" : undefined,
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off" as const,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  const rows = Math.min(Math.max(lines ?? 1, value.split("\n").length), 16);
  return (
    <Field {...field}>
      {(ids) => (lines ? <textarea {...ids} {...shared} rows={rows} /> : <input type="text" {...ids} {...shared} />)}
    </Field>
  );
}

export function Select({
  value,
  onChange,
  options,
  disabled,
  ...field
}: Input<string> & { options: readonly Option[] }) {
  return (
    <Field {...field}>
      {(ids) => (
        <select {...ids} value={value} disabled={disabled} onChange={(event) => onChange(event.currentTarget.value)}>
          {options
            .map((option) => (typeof option === "string" ? [option, option] : option))
            .map(([key, text]) => (
              <option key={key} value={key}>
                {text}
              </option>
            ))}
        </select>
      )}
    </Field>
  );
}

export function Check({
  label,
  value,
  onChange,
  hint,
  disabled,
  bare,
  isSwitch,
}: Input<boolean> & { isSwitch?: boolean }) {
  return (
    <label class="check">
      <input
        type="checkbox"
        role={isSwitch ? "switch" : undefined}
        checked={value}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span class={bare ? "unseen" : undefined}>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** The list with the item, or without it. */
export const toggled = <T,>(list: readonly T[], item: T, isIn: boolean) =>
  isIn ? [...new Set([...list, item])] : list.filter((other) => other !== item);

export function Checks({ label, value, onChange, hint, options }: Input<string[]> & { options: readonly string[] }) {
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class="checks">
        {options.map((option) => (
          <Check
            key={option}
            label={option}
            value={value.includes(option)}
            onChange={(isIn) => onChange(toggled(value, option, isIn))}
          />
        ))}
      </div>
      {hint && <small>{hint}</small>}
    </fieldset>
  );
}

/** A command to paste into a terminal. */
export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  return (
    <div class="command">
      <pre>{text}</pre>
      {isSecureContext && (
        <button type="button" onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}>
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
