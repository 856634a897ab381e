import type { OutputFit } from "../data";

/** The predicted quantiles minus the observation, in standard deviations of its noise. */
export const standardised = (output: OutputFit) =>
  output.predicted.map((value) => (value - output.observed) / output.noise_sd);

/** The chi-square that noise alone exceeds once in 1,000 times, by the Wilson-Hilferty approximation. */
export function chiSquareLimit(observations: number): number {
  const variance = 2 / (9 * observations);
  return observations * (1 - variance + 3.0902 * Math.sqrt(variance)) ** 3;
}

/** In sd: noise alone takes any of the observations this far less than once in 20 times, by the Gaussian tail bound. */
export const misfitLimit = (observations: number) => Math.sqrt(2 * Math.log(20 * observations));
