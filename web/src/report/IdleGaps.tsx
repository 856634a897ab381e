import { counted, formatCount, formatDuration } from "../plot/format";
import { GapPlot } from "../plot/GapPlot";
import { ascending, quantile } from "../stats/sample";
import { idleGaps, type Lane } from "../stats/schedule";
import { Facts, Section } from "./layout";

export function IdleGaps({ lanes, asker }: { lanes: readonly Lane[]; asker: string }) {
  const gaps = idleGaps(lanes);
  if (gaps.length === 0) return null;
  const sorted = ascending(gaps);
  const marks = [
    { name: "Median", seconds: quantile(sorted, 0.5) },
    { name: "99th percentile", seconds: quantile(sorted, 0.99) },
  ];
  const positive = gaps.filter((gap) => gap > 0);
  const zeros = gaps.length - positive.length;
  return (
    <Section
      title="Idle gaps"
      lead={`The time from reading one answer to having sent the next request to the same server, so without the time in transit. It includes any wait for ${asker} to ask.`}
    >
      <Facts
        facts={[
          ...marks.map(({ name, seconds }) => [name, formatDuration(seconds, 2)] as const),
          ["Longest", formatDuration(quantile(sorted, 1), 2)],
          ["Gaps", formatCount(gaps.length)],
        ]}
      />
      {positive.length > 0 && <GapPlot gaps={positive} marks={marks.filter(({ seconds }) => seconds > 0)} />}
      {zeros > 0 && (
        <p class="caption">The logarithmic axis leaves out {counted(zeros, "gap")} of zero; the percentiles do not.</p>
      )}
    </Section>
  );
}
