// What a reader must know before trusting a plot.
import { counted, formatCount } from "../../plot/format";
import { pendingIn } from "../types";
import { countedJobs, testsJobs } from "../values";
import { type Choices, conditionsOf, fixOf, isPooled } from "./choices";
import { type Aggregates, labelOf, type Provenance, shortText } from "./data";

export interface Note {
  text: string;
  warns?: boolean;
}

const MOST_VERSIONS = 4;

function jobsNote({ counts, missing }: Provenance, values: readonly string[], isAnalysis: boolean): Note {
  const lacking = [
    [counts.failed, "failed"] as const,
    [counts.cancelled, "cancelled"] as const,
    [pendingIn(counts), "not yet finished"] as const,
    ...values.map((name) => [missing[name], `finished without a finite ${labelOf(name)}`] as const),
  ].flatMap(([count, what]) => (count > 0 ? `${formatCount(count)} ${what}` : []));
  const finished = `${countedJobs(counts.finished, isAnalysis)} finished`;
  return lacking.length > 0
    ? { text: `${finished}. Left out: ${lacking.join(", ")}.`, warns: true }
    : { text: `${finished}; none failed or missing.` };
}

function versionsNote({ versions }: Provenance, program: string): Note[] {
  if (versions.length === 0) return [];
  const [{ version }] = versions;
  if (versions.length === 1)
    return [
      { text: version ? `One ${program} version: ${shortText(version)}.` : `No ${program} version is recorded.` },
    ];
  const listed = versions
    .slice(0, MOST_VERSIONS)
    .map(({ version, count }) => `${version ? shortText(version) : "unknown"} (${formatCount(count)})`);
  const more = versions.length > MOST_VERSIONS ? " and more" : "";
  return [{ text: `Mixed ${program} versions: ${listed.join(", ")}${more}.`, warns: true }];
}

/** `runs` are those of the same sets, if the plot is of analyses. */
export function provenanceNotes(jobs: Provenance, values: readonly string[], runs?: Provenance): Note[] {
  const { analysis_parameters: own, other_analyses: others = 0 } = jobs;
  if (!own) return [jobsNote(jobs, values, false), ...versionsNote(jobs, "simulator")];
  const settings = Object.entries(own).map(([key, value]) => `${key} = ${shortText(value)}`);
  const leftOut = others > 0 ? ` Left out: ${countedJobs(others, true)} with other parameters.` : "";
  return [
    jobsNote(jobs, values, true),
    ...(settings.length > 0 ? [{ text: `Analysed with ${settings.join(", ")}.${leftOut}`, warns: others > 0 }] : []),
    ...(jobs.versions.length > 1 ? versionsNote(jobs, "analyzer") : []),
    ...(runs ? [jobsNote(runs, [], false), ...versionsNote(runs, "simulator")] : []),
  ];
}

export function sliceNotes(choices: Choices): Note[] {
  const pooled = choices.others.filter(({ name }) => isPooled(choices, name));
  const fixed = choices.others
    .filter((parameter) => !pooled.includes(parameter))
    .map(({ name, key }) => {
      const value = fixOf(choices, name)?.slice(name.length + 1) ?? choices.centre.parameters[key];
      return `${key} = ${shortText(value)}`;
    });
  const where = conditionsOf(choices);
  return [
    ...(fixed.length > 0 ? [{ text: `At ${fixed.join(", ")}.` }] : []),
    ...(where.length > 0 ? [{ text: `Only where ${where.join(" and ")}.` }] : []),
    ...(where.some(testsJobs)
      ? [
          {
            text: `Each ${choices.analyzer ? "analysis" : "run"} is tested alone: means and counts omit those that do not pass.`,
            warns: true,
          },
        ]
      : []),
    ...(pooled.length > 0
      ? [
          {
            text: `Pooled over all values of ${pooled.map(({ key }) => key).join(", ")}, which add to the spread.`,
            warns: true,
          },
        ]
      : []),
  ];
}

/** `placed` of the groups with a value could be drawn. */
export function groupNotes({ groups, total_groups }: Aggregates, withValue: number, placed: number): Note[] {
  const warning = (applies: boolean, text: string) => (applies ? [{ text, warns: true }] : []);
  return [
    ...warning(
      total_groups > groups.length,
      `This is an even sample of ${formatCount(groups.length)} of ${formatCount(total_groups)} points; add a condition to see all of a part.`,
    ),
    ...warning(withValue < groups.length, `No value at ${counted(groups.length - withValue, "point")}.`),
    ...warning(
      placed < withValue,
      `A logarithmic axis leaves out ${counted(withValue - placed, "point")} at or below 0.`,
    ),
  ];
}
