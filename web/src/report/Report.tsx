import type { ReportData } from "../data";
import type { PropagationData, SensitivityData } from "./exploration";
import { Inference } from "./Inference";
import type { OptimizationData } from "./optimize/data";
import { Optimization } from "./optimize/Optimization";
import { Propagation } from "./Propagation";
import "./report.css";
import { Sensitivity } from "./Sensitivity";
import "./table.css";

export type AnyReport = ReportData | SensitivityData | PropagationData | OptimizationData;

/** The report of a study of any method. */
export function Report({ data }: { data: AnyReport }) {
  switch (data.summary.method) {
    case "sensitivity":
      return <Sensitivity data={data as SensitivityData} />;
    case "propagate":
      return <Propagation data={data as PropagationData} />;
    case "optimize":
      return <Optimization data={data as OptimizationData} />;
    default:
      return <Inference data={data as ReportData} />;
  }
}
