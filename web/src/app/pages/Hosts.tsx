import { useEffect, useState } from "preact/hooks";

import { type Answer, type ApiError, apiPath, ask, post, useMay, useQuery } from "../api";
import { attempt, Dialog, Opener } from "../controls/dialogs";
import { Check } from "../controls/inputs";
import { Card, Details, Empty, Loaded, Notice, Page } from "../controls/layout";
import { DefinitionButtons, NewLink } from "../forms/DefinitionForm";
import { type Column, Table } from "../tables/Table";
import type { Group, Host, List } from "../types";

interface Findings {
  ok: boolean;
  findings: { subject: string; fault: boolean; message: string }[];
}

interface Asking {
  name: string;
  onClose: () => void;
}

const Closer = ({ onClose }: Pick<Asking, "onClose">) => (
  <div class="row form-end">
    <button onClick={onClose}>Close</button>
  </div>
);

function CheckDialog({ name, onClose }: Asking) {
  const [answer, setAnswer] = useState<Answer<Findings>>({ loading: true });
  useEffect(() => {
    ask<Findings>(apiPath("hosts", name, "check"), {}).then(
      (data) => setAnswer({ data, loading: false }),
      (error: ApiError) => setAnswer({ error, loading: false }),
    );
  }, [name]);
  return (
    <Dialog title={`Check of ${name}`} onClose={onClose}>
      <Loaded answer={answer}>
        {({ ok, findings }) => (
          <>
            <Notice tone={ok ? "good" : "bad"}>
              {ok ? "This host is ready for jobs." : "This host cannot run jobs yet."}
            </Notice>
            <Details
              rows={findings.map(({ subject, fault, message }) => [
                `${fault ? "✗" : "✓"} ${subject}`,
                <span class={fault ? "warning" : undefined}>{message}</span>,
              ])}
            />
          </>
        )}
      </Loaded>
      <Closer onClose={onClose} />
    </Dialog>
  );
}

function QueueDialog({ name, onClose }: Asking) {
  const answer = useQuery<{ text: string }>(apiPath("hosts", name, "queue"), {}, { on: "never" });
  return (
    <Dialog title={`Queue of ${name}`} onClose={onClose}>
      <div class="file-view">
        <Loaded answer={answer}>
          {({ text }) => (
            <pre class="output unwrapped" tabIndex={0}>
              {text || "The queue is empty."}
            </pre>
          )}
        </Loaded>
      </div>
      <Closer onClose={onClose} />
    </Dialog>
  );
}

function Switch({ host: { name, status } }: { host: Host }) {
  const [, redraw] = useState({});
  const turn = (isOn: boolean) =>
    attempt(() =>
      post(apiPath("hosts", name), { changes: { status: isOn ? "enabled" : "disabled" } }, "PATCH").catch(
        (error: Error) => {
          redraw({}); // The browser has flipped it already.
          throw error;
        },
      ),
    )();
  return <Check bare isSwitch label={`${name} takes jobs`} value={status === "enabled"} onChange={turn} />;
}

export function Hosts() {
  const [hosts, groups] = [useQuery<List<Host>>("api/hosts"), useQuery<List<Group>>("api/groups")];
  const [mayRun, mayManage] = [useMay("run"), useMay("manage")];
  const name: Column<{ name: string }> = { name: "name", title: "Name", cell: ({ name }) => <b>{name}</b> };
  const details: Column<Host>[] = [
    { name: "ssh", title: "Address", cell: ({ ssh }) => (ssh ? <code>{ssh}</code> : "This machine") },
    {
      name: "jobs",
      title: "Limit",
      cell: ({ max_num_jobs: most = null }) => (most === null ? "Automatic" : `${most} at a time`),
    },
  ];
  const buttons = ({ name }: Host) => (
    <div class="row">
      {mayManage && <Opener label="Check">{(close) => <CheckDialog name={name} onClose={close} />}</Opener>}
      {mayRun && <Opener label="Queue">{(close) => <QueueDialog name={name} onClose={close} />}</Opener>}
      {mayManage && <DefinitionButtons kind="host" name={name} />}
    </div>
  );
  const hostColumns: Column<Host>[] = [
    name,
    {
      name: "status",
      title: "Enabled",
      cell: (host) => (mayManage ? <Switch host={host} /> : host.status === "enabled" ? "Takes jobs" : "Held back"),
    },
    {
      name: "scheduler",
      title: "Scheduler",
      cell: ({ scheduler }) => (scheduler === "none" ? "No scheduler" : scheduler),
    },
    ...(mayManage ? details : []),
    { name: "buttons", title: "Actions", kind: "buttons", cell: buttons },
  ];
  const groupColumns: Column<Group>[] = [
    name,
    { name: "hosts", title: "Hosts", kind: "prose", cell: (group) => group.hosts.join(", ") },
    {
      name: "buttons",
      title: "Actions",
      kind: "buttons",
      cell: ({ name }) => <div class="row">{mayManage && <DefinitionButtons kind="group" name={name} />}</div>,
    },
  ];
  return (
    <Page
      title="Hosts"
      lead="The machines that run jobs. Nothing is installed on them."
      actions={mayManage && <NewLink kind="host" primary />}
    >
      <Card>
        <Loaded answer={hosts}>
          {({ items }) =>
            items.length > 0 ? (
              <Table label="Hosts" columns={hostColumns} rows={items} idOf={(host) => host.name} />
            ) : (
              <Empty title="No hosts">A sweep needs one to run on.</Empty>
            )
          }
        </Loaded>
      </Card>
      <Card title="Groups" actions={mayManage && <NewLink kind="group" />}>
        <Loaded answer={groups}>
          {({ items }) =>
            items.length > 0 ? (
              <Table label="Groups" columns={groupColumns} rows={items} idOf={(group) => group.name} />
            ) : (
              <p class="muted">There are none. A sweep that is sent to a group spreads over its hosts.</p>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
