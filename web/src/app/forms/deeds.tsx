// The buttons that change some runs or analyses. Each asks before it acts.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { filled, type Request } from "../commands";
import { attempt, confirm, Dialog, Form, Opener, postErasing, say } from "../controls/dialogs";
import { Check } from "../controls/inputs";
import { capitalised } from "../controls/layout";
import { kindOf, type Selection } from "../types";
import { countedJobs } from "../values";
import { type Order, OrderFields, useExecutable } from "./Order";

export interface Deed {
  selection: Selection;
  label?: string;
  onDone?: () => void;
}

/** Each operation, and the key of its reply that counts the jobs. */
const DONE = { cancel: "cancelled", retry: "retried", redo: "redone", remove: "removed", edit: "edited" };

async function act(operation: keyof typeof DONE, { selection, onDone }: Deed, more: Request = {}) {
  const kind = kindOf(selection);
  const verb = operation === "redo" ? "Erase and redo" : "Remove";
  const reply = await postErasing<Record<string, number>>(
    { title: `${verb} these ${kind}?`, verb },
    `api/${kind}/${operation}`,
    filled({ ...selection, ...more }),
  );
  if (!reply) return;
  const count = reply[DONE[operation]];
  const done = operation === "edit" ? "moved" : DONE[operation];
  say(
    count > 0
      ? `${capitalised(done)} ${countedJobs(count, Boolean(selection.analyzer))}.`
      : `None of these ${kind} can be ${done}.`,
  );
  onDone?.();
}

export function CancelJobs(deed: Deed) {
  const kind = kindOf(deed.selection);
  const asked = {
    title: `Cancel the pending ${kind}?`,
    text: "Those that are running are stopped. Their files stay, and you can retry them.",
    verb: `Cancel ${kind}`,
  };
  return (
    <button onClick={attempt(async () => (await confirm(asked)) && act("cancel", deed))}>
      {deed.label ?? "Cancel"}
    </button>
  );
}

export const RemoveJobs = (deed: Deed) => (
  <button class="danger" onClick={attempt(() => act("remove", deed))}>
    Remove
  </button>
);

interface OrderProps {
  title: string;
  verb: string;
  of: Pick<Selection, "simulator" | "analyzer">;
  amends?: boolean;
  onSubmit: (order: Order) => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** Asks where and how some jobs are to run. */
export function OrderDialog({ title, verb, of, amends, onSubmit, onClose, children }: OrderProps) {
  const [order, setOrder] = useState<Order>({});
  const executable = useExecutable(of.simulator, of.analyzer);
  return (
    <Dialog title={title} onClose={onClose}>
      <Form verb={verb} onCancel={onClose} onSubmit={() => onSubmit(order).then(onClose)}>
        <div class="stack">
          {children}
          <OrderFields executable={executable} order={order} onChange={setOrder} amends={amends} />
        </div>
      </Form>
    </Dialog>
  );
}

function Reorder({
  operation,
  verb,
  deed,
  more,
  children,
}: {
  operation: keyof typeof DONE;
  verb: string;
  deed: Deed;
  more?: Request;
  children: ComponentChildren;
}) {
  return (
    <Opener label={deed.label ?? verb}>
      {(close) => (
        <OrderDialog
          amends
          title={`${verb} ${kindOf(deed.selection)}`}
          verb={verb}
          of={deed.selection}
          onClose={close}
          onSubmit={(order) => act(operation, deed, { ...order, ...more })}
        >
          {children}
        </OrderDialog>
      )}
    </Opener>
  );
}

export const RetryJobs = (deed: Deed) => (
  <Reorder operation="retry" verb="Retry" deed={deed}>
    <p>Those that failed or were cancelled run again, with the same seeds and new ids. Their old files stay.</p>
  </Reorder>
);

export const MoveJobs = (deed: Deed) => (
  <Reorder operation="edit" verb="Move" deed={deed}>
    <p>This changes those that no host has taken yet. To move the others, cancel and retry them.</p>
  </Reorder>
);

export function RedoJobs({ outdated, ...deed }: Deed & { outdated?: boolean }) {
  const [keeps, setKeeps] = useState(false);
  return (
    <Reorder operation="redo" verb="Redo" deed={deed} more={{ outdated, keep_seeds: keeps }}>
      <p>
        Those {outdated ? "from before a change of the simulator" : "that have ended"} lose their results, and run
        again. Their old files are erased once the new ones have finished.
      </p>
      {!deed.selection.analyzer && <Check label="Keep the seeds" value={keeps} onChange={setKeeps} />}
    </Reorder>
  );
}
