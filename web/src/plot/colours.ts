// The colours themselves are in theme.css. Marks are drawn in `currentColor`.

export const SERIES_COLOURS = 8;

export const seriesColour = (index: number) => `var(--series-${index % SERIES_COLOURS})`;

/** Counted from the finest level, so that the posterior has the same colour in every study. */
export const levelColour = (level: number, levels: number) => seriesColour(levels - 1 - level);

export const POSTERIOR_COLOUR = seriesColour(0);

/** Five stops of viridis, by Smith and van der Walt (CC0). It reads the same in both themes and in grey. */
const RAMP = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];

export const SHADES = 64;

/** The shade of a share from 0 to 1; anything beyond gets the nearer end's. */
export const shadeOf = (share: number) => Math.min(Math.max(Math.floor(share * SHADES), 0), SHADES - 1);

export function shadeColour(shade: number): string {
  const position = ((shade + 0.5) / SHADES) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(position));
  return `rgb(${from.map((channel, at) => Math.round(channel + (position % 1) * (to[at] - channel))).join(",")})`;
}
