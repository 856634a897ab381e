// What the reports of all methods share.
import type { ComponentChildren } from "preact";

import type { StudyData, StudySummary } from "../data";
import { formatDuration } from "../plot/format";

interface StudyPageProps {
  data: StudyData;
  /** Such as "inference". */
  subject: string;
  /** What was done, before the time and the seed. */
  facts: readonly string[];
  /** The files besides summary.json. */
  files: string;
  children: ComponentChildren;
}

export function StudyPage({ data, subject, facts, files, children }: StudyPageProps) {
  return (
    <>
      <header>
        <p class="kicker">shoal {subject} report</p>
        <h1>{data.title}</h1>
        <p>{[...facts, formatDuration(data.summary.wall_seconds), `seed ${data.summary.seed}`].join(" · ")}</p>
      </header>
      {children}
      <footer>
        Written by shoal {data.version}. The unrounded numbers are in summary.json{files}.
      </footer>
    </>
  );
}

/** The verdict, its evidence and the study's notes. */
export function Outcome(props: { summary: StudySummary; title: string; children: ComponentChildren }) {
  const { converged, notes } = props.summary;
  return (
    <section id="verdict" class={converged ? "good" : "bad"}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <circle cx={12} cy={12} r={12} />
        <path d={converged ? "M7 12.5l3.5 3.5 6.5-7.5" : "M12 6.5v6.5M12 17.5v0"} />
      </svg>
      <div>
        <h2>{props.title}</h2>
        <p>{props.children}</p>
        {notes.length > 0 && (
          <ul>
            {notes.map((note, index) => (
              <li key={index}>{note}</li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}
