import { Badge } from "../controls/states";
import type { ActivityRecord } from "./data";

const NOT_CONVERGED = 3;

const KIND_NAMES: Record<string, string | undefined> = {
  pool: "Pool",
  infer: "Inference",
  sensitivity: "Sensitivity",
  propagate: "Propagation",
  optimize: "Optimisation",
};

export const kindName = ({ kind }: ActivityRecord) => KIND_NAMES[kind] ?? kind;

export function StateBadge({ activity: { state, stopping, exit_status } }: { activity: ActivityRecord }) {
  if (stopping) return <span class="badge state-submitted">stopping</span>;
  if (exit_status === NOT_CONVERGED) return <span class="badge state-submitted">not converged</span>;
  return <Badge state={state} />;
}

/** The command's own status line, under a bar if the phase has an end. */
export function Standing({ activity: { progress } }: { activity: ActivityRecord }) {
  const share = Math.min(progress.done / progress.total, 1);
  return (
    <div class="standing">
      {progress.total > 0 && (
        <span class="bar" role="progressbar" aria-label={progress.phase} aria-valuenow={Math.round(100 * share)}>
          <span class="state-running" style={{ width: `${100 * share}%` }} />
        </span>
      )}
      <span class="muted">{(progress.text || progress.phase).replaceAll(" | ", " · ")}</span>
    </div>
  );
}
