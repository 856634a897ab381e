// The colours themselves are in theme.css. Marks are drawn in `currentColor`.

export const SERIES_COLOURS = 8;

export const seriesColour = (index: number) => `var(--series-${index % SERIES_COLOURS})`;

/** Counted from the finest level, so that the posterior has the same colour in every study. */
export const levelColour = (level: number, levels: number) => seriesColour(levels - 1 - level);

export const POSTERIOR_COLOUR = seriesColour(0);
