import "./live.css";

import { formatDuration } from "../../plot/format";
import { useQuery } from "../api";
import { Command } from "../controls/inputs";
import { Card, Empty, Loaded, Page, sentence } from "../controls/layout";
import { Time } from "../controls/states";
import { href } from "../router";
import type { List } from "../types";
import type { ActivityRecord } from "./data";
import { kindName, Standing, StateBadge } from "./Standing";

function Row({ activity }: { activity: ActivityRecord }) {
  const { id, name, state, started_at, ended_at, error, folder } = activity;
  const seconds = ended_at && (Date.parse(ended_at) - Date.parse(started_at)) / 1000;
  return (
    <li>
      <div>
        <a href={href(["activities", id])}>{name}</a>
        <small>
          {kindName(activity)} · <Time at={started_at} />
          {seconds ? ` · ${formatDuration(seconds, 2)}` : ""}
          {folder ? ` · ${folder}` : ""}
        </small>
      </div>
      <div>
        {state === "running" ? <Standing activity={activity} /> : error && <p class="muted">{sentence(error)}</p>}
      </div>
      <StateBadge activity={activity} />
    </li>
  );
}

const Group = ({ title, items }: { title: string; items: readonly ActivityRecord[] }) =>
  items.length === 0 ? null : (
    <Card title={title}>
      <ul class="activities">
        {items.map((activity) => (
          <Row key={activity.id} activity={activity} />
        ))}
      </ul>
    </Card>
  );

export function Activities() {
  const answer = useQuery<List<ActivityRecord>>("api/activities", {}, { on: "activities" });
  return (
    <Page title="Pools and studies">
      <Loaded answer={answer}>
        {({ items }) =>
          items.length === 0 ? (
            <Card>
              <Empty title="No pool or study has run here yet">
                Start one with this workspace in reach: beside its folder, or with <code>--workspace</code>. It shows up
                here while it runs, and a study stays with its report.
              </Empty>
              <div class="stack first-commands">
                <Command text="shoal balance --servers 4 -- ./my-server" />
                <Command text="shoal infer problem.toml --out results" />
              </div>
            </Card>
          ) : (
            <>
              <Group title="Running" items={items.filter(({ state }) => state === "running")} />
              <Group title="Ended" items={items.filter(({ state }) => state !== "running")} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
