// What all plots have around their marks: scales, zoom, a link, exports, and the notes.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

import { type Cell, csvText } from "../../plot/csv";
import type { Dimension } from "../../plot/dimension";
import { standaloneSvg } from "../../plot/standalone";
import { zoomed } from "../../plot/zoom";
import { useQuery } from "../api";
import { attempt, say } from "../controls/dialogs";
import { Check, toggled } from "../controls/inputs";
import { change, zoomAxes } from "./changes";
import { type Choices, KINDS, sliceOf } from "./choices";
import type { Provenance } from "./data";
import { type Note, provenanceNotes, sliceNotes } from "./notes";

interface ChartProps {
  choices: Choices;
  jobs: Provenance;
  /** The results that it shows. */
  values: readonly string[];
  /** Each can be made logarithmic. */
  axes: readonly Dimension[];
  /** Those that the buttons zoom; by default the first two. */
  zoomable?: readonly Dimension[];
  notes: readonly Note[];
  table: () => Cell[][];
  children: ComponentChildren;
}

const KEEP_DOWNLOAD_MS = 60_000;

function download(name: string, type: string, content: string) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

/** The runs behind a plot of analyses, whose failures and versions matter as much. */
function useRunsBehind(choices: Choices): Provenance | undefined {
  const { where, ...slice } = sliceOf(choices);
  const by = choices.kind === "parallel" || choices.kind === "histogram" ? "set" : [choices.x, choices.y];
  const onSets = [where].flat().filter((condition) => !/^[ar]\./.test(String(condition)));
  const request = { ...slice, analyzer: null, where: onSets, by, limit: 1 };
  return useQuery<Provenance>(choices.analyzer ? "api/aggregates" : null, request).data;
}

export function Chart({ choices, jobs, values, axes, zoomable = axes.slice(0, 2), table, ...props }: ChartProps) {
  const drawing = useRef<HTMLDivElement>(null);
  const notes = [...props.notes, ...sliceNotes(choices), ...provenanceNotes(jobs, values, useRunsBehind(choices))];
  const fileName = [choices.simulator, KINDS[choices.kind], ...values.slice(0, 1)]
    .join("-")
    .replace(/[^\p{L}\p{N}]+/gu, "-");
  const zoomBy = (factor: number) => () =>
    zoomAxes(
      choices,
      zoomable.map((axis) => [axis, zoomed([0, 1], factor)]),
    );
  const setLog = (name: string, isLog: boolean) =>
    change(choices, {
      log: toggled(choices.query.getAll("log"), name, isLog),
      zoom: choices.query.getAll("zoom").filter((zoom) => !zoom.endsWith(`,${name}`)),
    });

  async function copyLink() {
    change(choices, {});
    if (!isSecureContext) return say("The address bar now holds this plot's link.");
    await navigator.clipboard.writeText(location.href);
    say(
      location.pathname.includes("/t/")
        ? "Copied. The link holds your token, so keep it to yourself."
        : "Copied the link.",
    );
  }

  async function saveSvg() {
    const texts = notes.map(({ text }) => text);
    if (drawing.current)
      download(`${fileName}.svg`, "image/svg+xml", await standaloneSvg(drawing.current, [texts.join(" ")]));
  }

  return (
    <figure class="chart">
      <div class="row chart-tools">
        <div class="row" role="group" aria-label="Logarithmic axes">
          {axes.some(({ isText }) => !isText) && <span class="muted">Log</span>}
          {axes.map(
            ({ name, title, isText, isLog }) =>
              !isText && <Check key={name} label={title} value={isLog} onChange={(isOn) => setLog(name, isOn)} />,
          )}
        </div>
        <div class="row apart">
          <span class="joined">
            <button type="button" aria-label="Zoom out" title="Zoom out" onClick={zoomBy(2)}>
              −
            </button>
            <button type="button" aria-label="Zoom in" title="Zoom in, or drag across the plot" onClick={zoomBy(0.5)}>
              +
            </button>
            <button type="button" disabled={!choices.query.has("zoom")} onClick={() => change(choices, { zoom: null })}>
              Reset
            </button>
          </span>
          <button type="button" onClick={attempt(copyLink)}>
            Copy link
          </button>
          <span class="joined">
            <button type="button" title="Save the plot" onClick={attempt(saveSvg)}>
              SVG
            </button>
            <button
              type="button"
              title="Save its numbers"
              onClick={() => download(`${fileName}.csv`, "text/csv", csvText(table()))}
            >
              CSV
            </button>
          </span>
        </div>
      </div>
      <div ref={drawing}>{props.children}</div>
      <figcaption>
        {notes.map(({ text, warns }, at) => (
          <span key={at} class={warns ? "warning" : undefined}>
            {text}{" "}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
