import "./live.css";

import type { ComponentProps } from "preact";
import { useMemo, useState } from "preact/hooks";

import { Report } from "../../report/Report";
import { apiPath, post, useMay, useQuery } from "../api";
import { attempt, confirm } from "../controls/dialogs";
import { Card, type Link, Loaded, Notice, Page, sentence } from "../controls/layout";
import { Time } from "../controls/states";
import { href, navigate } from "../router";
import type { ActivityRecord, InferenceView, PoolView } from "./data";
import { LiveInference } from "./LiveInference";
import { LivePool } from "./LivePool";
import { kindName, Standing, StateBadge } from "./Standing";

interface Viewed extends ActivityRecord {
  live: PoolView | InferenceView | null;
  report: ComponentProps<typeof Report>["data"] | null;
}

const TRAIL: Link[] = [["Pools and studies", href(["activities"])]];
const REFRESH_MS = 1000;

function Actions({ activity: { id, kind, state, stopping } }: { activity: ActivityRecord }) {
  async function stop() {
    const text =
      kind === "pool"
        ? "Its servers end, and requests that wait or run get no answer."
        : "Its finished solves are kept, and the same command goes on from them.";
    const title = `Stop this ${kind === "pool" ? "pool" : "study"}?`;
    if (await confirm({ title, text, verb: "Stop" })) await post(apiPath("activities", id, "stop"));
  }
  async function forget() {
    await post(apiPath("activities", id), {}, "DELETE");
    navigate(href(["activities"]));
  }
  if (!useMay("manage")) return null;
  return state === "running" ? (
    <button type="button" class="danger" disabled={stopping} onClick={attempt(stop)}>
      Stop
    </button>
  ) : (
    <button type="button" title="Takes it off the list. Its folder stays." onClick={attempt(forget)}>
      Forget
    </button>
  );
}

function View({ activity: { live, report, state } }: { activity: Viewed }) {
  if (report) return <Report data={report} />;
  if (live) return "pools" in live ? <LivePool view={live} /> : <LiveInference view={live} />;
  return state === "running" ? <p class="muted">The report appears here when the study ends.</p> : null;
}

export function Activity({ id }: { id: string }) {
  const [ended, setEnded] = useState<Viewed>();
  const [paused, setPaused] = useState<Viewed>();
  // A report is large, and never changes.
  const answer = useQuery<Viewed>(ended ? null : apiPath("activities", id), {}, { on: "never", everyMs: REFRESH_MS });
  if (answer.data?.report && answer.data.state !== "running") setEnded(answer.data);
  const activity = ended ?? answer.data;
  const isRunning = activity?.state === "running";
  const shown = (isRunning && paused) || activity;
  const view = useMemo(() => shown && <View activity={shown} />, [shown]);
  if (!activity) {
    return (
      <Page title="Pool or study" trail={TRAIL}>
        <Loaded answer={answer}>{() => null}</Loaded>
      </Page>
    );
  }
  const { name, state, started_at, host, folder, url, error, live } = activity;
  const lead = (
    <>
      {kindName(activity)}, started <Time at={started_at} />
      {host && ` on ${host}`}
      {(url ?? folder) && " · "}
      <code>{url ?? folder}</code>
    </>
  );
  const actions = (
    <>
      {isRunning && live && (
        <button type="button" aria-pressed={Boolean(paused)} onClick={() => setPaused(paused ? undefined : activity)}>
          {paused ? "Follow again" : "Freeze the view"}
        </button>
      )}
      <Actions activity={activity} />
    </>
  );
  return (
    <Page title={name} trail={TRAIL} badge={<StateBadge activity={activity} />} {...{ lead, actions }}>
      {state === "failed" && <Notice>{error ? sentence(error) : "It failed."}</Notice>}
      {!isRunning && live && <Notice tone="plain">It has ended. This is the last that was seen of it.</Notice>}
      {isRunning && !(live && "pools" in live) && (
        <Card>
          <Standing activity={activity} />
        </Card>
      )}
      <div class="report activity">{view}</div>
    </Page>
  );
}
