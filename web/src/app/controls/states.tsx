import { formatCount } from "../../plot/format";
import { type Counts, STATES } from "../types";

/** Takes a job's state, or an activity's. */
export const Badge = ({ state }: { state: string }) => <span class={`badge state-${state}`}>{state}</span>;

const presentIn = (counts: Counts) => STATES.filter((state) => counts[state] > 0);

export const countsText = (counts: Counts) =>
  presentIn(counts)
    .map((state) => `${formatCount(counts[state])} ${state}`)
    .join(", ") || "No runs";

export function Bar({ counts }: { counts: Counts }) {
  return (
    <span class="bar" role="img" aria-label={countsText(counts)} title={countsText(counts)}>
      {presentIn(counts).map((state) => (
        <span key={state} class={`state-${state}`} style={{ flexGrow: counts[state] }} />
      ))}
    </span>
  );
}

/** A bar, with finished against all. */
export function Progress({ counts }: { counts: Counts }) {
  return (
    <span class="progress">
      <Bar counts={counts} />
      <span>
        {formatCount(counts.finished)} / {formatCount(counts.total)}
        {counts.failed > 0 && <span class="warning"> · {formatCount(counts.failed)} failed</span>}
      </span>
    </span>
  );
}

/** A wide bar with its key, whose entries lead to the jobs in that state. */
export function Tally({ counts, link }: { counts: Counts; link: (state: string) => string }) {
  if (counts.total === 0) return null;
  return (
    <div class="tally">
      <Bar counts={counts} />
      <div class="row">
        {presentIn(counts).map((state) => (
          <a key={state} class={`state-${state}`} href={link(state)}>
            <b>{formatCount(counts[state])}</b> {state}
          </a>
        ))}
      </div>
    </div>
  );
}

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** In the reader's time zone. */
export const Time = ({ at }: { at: string }) => (
  <time dateTime={at} title={at}>
    {timeFormat.format(new Date(at))}
  </time>
);
