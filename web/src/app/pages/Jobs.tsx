import { formatCount } from "../../plot/format";
import { useStore } from "../../store";
import { useQuery } from "../api";
import { capitalised, Card, Empty, type Link, Page, Tabs } from "../controls/layout";
import { status } from "../events";
import { href, usePlace } from "../router";
import { JobTable, statesFor } from "../tables/JobTable";
import { type Analyzer, type Counts, kindOf, type List, type State } from "../types";

const CHOICES = ["pending", "running", "failed", "cancelled", "finished"];

/** The runs and analyses of all simulators, in one state. */
export function Jobs() {
  const asked = usePlace().query.get("status");
  const choice = CHOICES.find((one) => one === asked) ?? "pending";
  const analyzers = useQuery<List<Analyzer>>("api/analyzers").data?.items ?? [];
  const sources: { simulator: string; analyzer?: string; counts: Counts }[] = [
    ...(useStore(status)?.simulators.map((counts) => ({ simulator: counts.name, counts })) ?? []),
    ...analyzers.map(({ simulator, name, counts }) => ({ simulator, analyzer: name, counts })),
  ];
  const countIn = (counts: Counts, state: string) =>
    statesFor(state).reduce((sum, one) => sum + counts[one as State], 0);
  const labelOf = (state: string) =>
    `${capitalised(state)} ${formatCount(sources.reduce((sum, { counts }) => sum + countIn(counts, state), 0))}`;
  const present = sources.filter(({ counts }) => countIn(counts, choice) > 0);
  return (
    <Page title="Jobs" lead="The runs and analyses of all simulators.">
      <Tabs
        label="States"
        tabs={CHOICES.map((state): Link => [labelOf(state), href(["jobs"], { status: state })])}
        current={labelOf(choice)}
      />
      {present.map(({ simulator, analyzer }) => (
        <Card
          key={`${choice} ${simulator} ${analyzer}`}
          title={analyzer ? `${analyzer}, analyzing ${simulator}` : simulator}
          actions={
            <a href={href(["simulators", simulator, kindOf({ analyzer })], { analyzer, status: choice })}>
              Filter and export
            </a>
          }
        >
          <JobTable scope={{ simulator, analyzer, status: statesFor(choice) }} />
        </Card>
      ))}
      {present.length === 0 && (
        <Card>
          <Empty title={`No job is ${choice}`}>
            Jobs come from a sweep, which starts on the page of <a href={href(["simulators"])}>a simulator</a>.
          </Empty>
        </Card>
      )}
    </Page>
  );
}
