import type { ComponentChildren } from "preact";

export interface LegendEntry {
  label: ComponentChildren;
  /** The class that the mark has in the plot. */
  mark: string;
  shape: keyof typeof SHAPES;
  colour?: string;
}

const SHAPES = {
  line: "M1 7H23",
  box: "M2 2H22V12H2Z",
  dot: "M12 7h0",
  cross: "M9 4l6 6m0-6l-6 6",
  dots: "M4 9h0M10 4h0M14 10h0M20 6h0",
};

export function Legend({ entries }: { entries: readonly LegendEntry[] }) {
  return (
    <ul class="legend">
      {entries.map(({ label, mark, shape, colour }, index) => (
        <li key={index}>
          <svg width={24} height={14} style={{ color: colour }} aria-hidden="true">
            <path class={mark} d={SHAPES[shape]} />
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}
