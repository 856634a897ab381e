// Pieces of the reports of sensitivity and propagation.
import { counted, formatCount } from "../plot/format";
import { type Bounded, type ExplorationSummary, formatBounded } from "./exploration";
import "./exploration.css";
import { Outcome } from "./frame";

export function Reliability({ summary }: { summary: ExplorationSummary }) {
  const { converged, evaluations, failures } = summary;
  return (
    <Outcome summary={summary} title={converged ? "Finished" : "Do not rely on these estimates"}>
      {failures === 0
        ? `All ${counted(evaluations, "solve")} gave finite values.`
        : `${formatCount(evaluations - failures)} of ${counted(evaluations, "solve")} gave finite values; solves.csv shows where the others lie.`}{" "}
      Every interval is for 95% confidence.
    </Outcome>
  );
}

export function EstimateCell(estimate: Bounded) {
  const [value, interval] = formatBounded(estimate);
  return (
    <td>
      {value} <small class="bounds">{interval}</small>
    </td>
  );
}

export function OutputPicker(props: {
  outputs: readonly { name: string }[];
  at: number;
  onPick: (at: number) => void;
}) {
  if (props.outputs.length === 1) return null;
  return (
    <label class="output-picker">
      Output{" "}
      <select value={props.at} onChange={(event) => props.onPick(Number(event.currentTarget.value))}>
        {props.outputs.map(({ name }, index) => (
          <option key={index} value={index}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
