import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Store, useStore } from "../../store";
import { ApiError, post } from "../api";
import { Notice, sentence } from "./layout";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's modal dialog, which keeps the focus inside and closes on Escape. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const [dialog, opener] = [element.current, document.activeElement];
    dialog?.showModal();
    return () => {
      dialog?.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={element} aria-label={title} onCancel={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormProps {
  /** The button's label. */
  verb: string;
  /** What it throws is shown beside the button. */
  onSubmit: () => Promise<unknown>;
  onCancel?: () => void;
  disabled?: boolean;
  children: ComponentChildren;
}

export function Form({ verb, onSubmit, onCancel, disabled, children }: FormProps) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const submit = (event: Event) => {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    onSubmit().then(
      () => setState({}),
      (error: Error) => setState({ error: error.message }),
    );
  };
  return (
    <form onSubmit={submit}>
      {children}
      {state.error && <Notice>{sentence(state.error)}</Notice>}
      <div class="row form-end">
        <button class="primary" disabled={state.busy || disabled}>
          {verb}
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}

interface Question {
  title: string;
  text: string;
  verb: string;
}

const question = new Store<(Question & { answer: (yes: boolean) => void }) | null>(null);
const message = new Store<{ text: string; tone: "good" | "bad" } | null>(null);
const MESSAGE_MS = 6000;

export const confirm = (asked: Question) => new Promise<boolean>((answer) => question.set({ ...asked, answer }));

/** Reports a deed for a moment, or a failure until it is dismissed. */
export function say(text: string, tone: "good" | "bad" = "good") {
  const said = { text: sentence(text), tone };
  message.set(said);
  if (tone === "good") setTimeout(() => message.value === said && message.set(null), MESSAGE_MS);
}

/** Makes a handler that reports what the deed throws. */
export const attempt = (deed: () => Promise<unknown>) => () =>
  void deed().catch((error: Error) => say(error.message, "bad"));

/** Sends a change. If it would erase results, the server says which, and the user decides. Null if they decline. */
export async function postErasing<T>(asked: Omit<Question, "text">, path: string, body: object, method?: string) {
  try {
    return await post<T>(path, body, method);
  } catch (error) {
    if (!(error instanceof ApiError) || error.type !== "NeedsConfirmation") throw error;
    const text = `${sentence(error.message)}. It cannot be undone.`;
    return (await confirm({ ...asked, text })) ? post<T>(path, { ...body, confirmed: true }, method) : null;
  }
}

/** Where questions and messages appear. */
export function Overlays() {
  const [asked, said] = [useStore(question), useStore(message)];
  const answer = (yes: boolean) => () => {
    question.set(null);
    asked?.answer(yes);
  };
  return (
    <>
      {asked && (
        <Dialog key={asked.text} title={asked.title} onClose={answer(false)}>
          <p>{asked.text}</p>
          <div class="row form-end">
            <button onClick={answer(false)}>Go back</button>
            <button class="primary danger" onClick={answer(true)}>
              {asked.verb}
            </button>
          </div>
        </Dialog>
      )}
      <div class="toasts" aria-live="polite">
        {said && (
          <div class={`notice ${said.tone}`}>
            <span>{said.text}</span>
            <button class="quiet" aria-label="Dismiss" onClick={() => message.set(null)}>
              ×
            </button>
          </div>
        )}
      </div>
    </>
  );
}

/** A button that opens a dialog. */
export function Opener({ label, children }: { label: string; children: (close: () => void) => ComponentChildren }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && children(() => setOpen(false))}
    </>
  );
}
