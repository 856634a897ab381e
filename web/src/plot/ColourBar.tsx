import { indices } from "../stats/sample";
import { shadeColour, SHADES } from "./colours";
import type { Dimension } from "./dimension";
import { type Area, scale, shortened } from "./Plot";
import { widestLabel } from "./ticks";

const [GAP, WIDTH] = [14, 12];

const ticksOf = ({ ticks, domain }: Dimension) => ticks(domain, 7);

/** The right margin that a plot needs for the bar. */
export const colourBarRoom = (colour: Dimension) => GAP + WIDTH + widestLabel(ticksOf(colour)) + 28;

export function ColourBar({ area, colour }: { area: Area; colour: Dimension }) {
  const y = scale(colour.domain, area.height, 0);
  const step = area.height / SHADES;
  return (
    <g transform={`translate(${area.width + GAP} 0)`}>
      {indices(SHADES).map((shade) => (
        <path
          key={shade}
          class="cells crisp"
          style={{ color: shadeColour(shade) }}
          d={`M0 ${area.height - shade * step}h${WIDTH}v${-step}H0Z`}
        />
      ))}
      {ticksOf(colour).map(({ value, label }) => (
        <text key={value} x={WIDTH + 6} y={y(value) + 4}>
          {label}
        </text>
      ))}
      <text
        class="title"
        transform={`translate(${colourBarRoom(colour) - GAP - 4} ${area.height / 2}) rotate(${colour.title.length > 2 ? -90 : 0})`}
        text-anchor="middle"
      >
        {shortened(colour.title, area.height)}
      </text>
    </g>
  );
}
