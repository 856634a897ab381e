import type { Summary } from "../data";
import { counted } from "../plot/format";
import { extent } from "../stats/sample";
import { Outcome } from "./frame";
import {
  essFails,
  formatEss,
  formatRHat,
  GREATEST_R_HAT,
  LEAST_ESS,
  type Parameter,
  rHatFails,
  worstFirst,
} from "./parameters";

function evidence(parameters: readonly Parameter[]): string {
  const worst = worstFirst(parameters)[0];
  if (worst.draws.length === 0) return "The study stopped before its first draw after warm-up.";
  if (worst.r_hat === null)
    return `R-hat is undefined for ${worst.name}, as it is when chains never move or are very short.`;
  const [leastEss] = extent(parameters.map((parameter) => parameter.ess_bulk ?? 0));
  return (
    `The largest R-hat is ${formatRHat(worst.r_hat)} (at most ${GREATEST_R_HAT} is required), and the smallest ` +
    `bulk effective sample size is ${formatEss(leastEss)} (at least ${LEAST_ESS}).`
  );
}

export function Verdict({ summary, parameters }: { summary: Summary; parameters: readonly Parameter[] }) {
  const failing = parameters.filter((parameter) => rHatFails(parameter) || essFails(parameter)).length;
  return (
    <Outcome
      summary={summary}
      title={summary.converged ? "Converged" : "Not converged: do not rely on these estimates"}
    >
      {evidence(parameters)}
      {failing > 0 &&
        parameters.length > 2 &&
        ` The criteria fail for ${failing} of ${counted(parameters.length, "parameter")}.`}
    </Outcome>
  );
}
