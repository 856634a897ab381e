import type { Dimension } from "../../plot/dimension";
import type { Interval } from "../../stats/sample";
import { say } from "../controls/dialogs";
import { setZooms } from "./changes";
import type { Choices } from "./choices";

/** Two fields for the ends of the colour bar. An empty one gives the range back to the data. */
export function ColourRange({ choices, colour }: { choices: Choices; colour: Dimension }) {
  const range = colour.zoomTo(colour.domain);
  function set(end: number, text: string) {
    const next: Interval = end === 0 ? [Number(text), range[1]] : [range[0], Number(text)];
    if (text.trim() === "") return setZooms(choices, [[colour.name, undefined]]);
    if (colour.place(next[0]) < colour.place(next[1])) return setZooms(choices, [[colour.name, next]]);
    say(`The colours need two ${colour.isLog ? "positive " : ""}numbers, the smaller first.`, "bad");
  }
  const field = (end: number, label: string) => {
    const text = String(Number(range[end].toPrecision(colour.isZoomed ? 12 : 4)));
    return (
      <span class="field">
        {/* Uncontrolled, so that fresh results do not wipe what is being typed. */}
        <input
          key={text}
          type="text"
          aria-label={label}
          defaultValue={text}
          onChange={(event) => set(end, event.currentTarget.value)}
        />
      </span>
    );
  };
  return (
    <div class="row apart colour-range muted">
      Colours from {field(0, "Lowest colour")} to {field(1, "Highest colour")}
    </div>
  );
}
