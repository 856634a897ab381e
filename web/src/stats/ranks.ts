import { indices } from "./sample";

/**
 * For each chain, the share of its draws in each of `bins` equal parts of all chains' draws in ascending order.
 * Equal draws, which every rejection makes, spread evenly over the ranks that they take up.
 */
export function rankShares(chains: readonly (readonly number[])[], bins: number): number[][] {
  const draws = chains.flatMap((values, chain) => values.map((value) => ({ value, chain })));
  draws.sort((a, b) => a.value - b.value);
  const shares = chains.map(() => indices(bins).map(() => 0));
  for (let first = 0, last = 0; first < draws.length; first = last) {
    while (last < draws.length && draws[last].value === draws[first].value) last++;
    const [from, to] = [(bins * first) / draws.length, (bins * last) / draws.length];
    for (let bin = Math.floor(from); bin < to; bin++) {
      const part = (Math.min(to, bin + 1) - Math.max(from, bin)) / (to - from);
      for (const { chain } of draws.slice(first, last)) shares[chain][bin] += part / chains[chain].length;
    }
  }
  return shares;
}
