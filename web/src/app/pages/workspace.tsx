// The pages of the workspace itself.
import { useState } from "preact/hooks";

import { counted } from "../../plot/format";
import { post, useQuery } from "../api";
import { attempt, Form, say } from "../controls/dialogs";
import { Select, TextField } from "../controls/inputs";
import { Card, Empty, Loaded, Page } from "../controls/layout";
import { Output } from "../controls/Output";
import { Time } from "../controls/states";

interface Notices {
  items: { id: number; time: string; text: string; link: string | null; read: boolean }[];
  unread: number;
}

export function Notifications() {
  const answer = useQuery<Notices>("api/notifications", {}, { on: "notification" });
  const markRead = !!answer.data?.unread && (
    <button onClick={attempt(() => post("api/notifications/read"))}>Mark all as read</button>
  );
  return (
    <Page title="Notifications" actions={markRead}>
      <Card>
        <Loaded answer={answer}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="No notifications">One comes when a simulator has nothing pending any more.</Empty>
            ) : (
              <ul class="notifications">
                {items.map(({ id, time, text, link, read }) => (
                  <li key={id} class={read ? undefined : "unread"}>
                    <span>
                      {!read && <span class="unseen">Unread: </span>}
                      {link?.startsWith("#/") ? <a href={link}>{text}</a> : text}
                    </span>
                    <Time at={time} />
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}

export function OwnerLog() {
  const answer = useQuery<{ text: string }>("api/log", {}, { on: "never", everyMs: 3000 });
  return (
    <Page title="Log" lead="What the process that owns this workspace has reported.">
      <Card>
        <div class="file-view">
          <Loaded answer={answer}>
            {({ text }) =>
              text ? <Output label="The owner's log" text={text} /> : <Empty title="Nothing has been logged" />
            }
          </Loaded>
        </div>
      </Card>
    </Page>
  );
}

interface Preferences {
  notification_level: number;
  webhook_url: string | null;
  public_url: string | null;
}

const LEVELS = [
  ["0", "Never"],
  ["1", "When a simulator has nothing pending"],
  ["2", "Also when a set has nothing pending"],
  ["3", "Also when any job ends"],
] as const;

function NotificationForm({ saved }: { saved: Preferences }) {
  const [typed, setTyped] = useState<Partial<Record<keyof Preferences, string>>>({});
  const field = (key: keyof Preferences, label: string) => ({
    label,
    value: typed[key] ?? String(saved[key] ?? ""),
    onChange: (value: string) => setTyped({ ...typed, [key]: value }),
  });
  return (
    <Form verb="Save" onSubmit={() => post("api/settings", typed, "PATCH").then(() => say("Saved the settings."))}>
      <div class="stack">
        <Select {...field("notification_level", "Notify")} options={LEVELS} />
        <TextField
          code
          {...field("webhook_url", "Webhook")}
          hint="Each notification is also posted to this URL, in Slack's format"
        />
        <TextField
          code
          {...field("public_url", "Address of these pages")}
          hint="Links in the webhook's messages begin with it"
        />
        {saved.webhook_url && (
          <div>
            <button
              type="button"
              onClick={attempt(() => post("api/settings/test").then(() => say("The webhook took the message.")))}
            >
              Send the saved webhook a message
            </button>
          </div>
        )}
      </div>
    </Form>
  );
}

function BackupForm() {
  const [to, setTo] = useState("");
  const backUp = () =>
    post<{ jobs: number; directory: string }>("api/backups", { to }).then(({ jobs, directory }) =>
      say(`Backed up ${counted(jobs, "job")} to ${directory}.`),
    );
  return (
    <Form verb="Back up" onSubmit={backUp}>
      <TextField
        code
        required
        label="Folder"
        value={to}
        onChange={setTo}
        hint="An absolute path on the server. A later backup to it copies only what is new"
      />
    </Form>
  );
}

export function Settings() {
  const answer = useQuery<Preferences>("api/settings", {}, { on: "never" });
  return (
    <div class="narrow">
      <Page title="Settings">
        <Card title="Notifications">
          <Loaded answer={answer}>{(saved) => <NotificationForm saved={saved} />}</Loaded>
        </Card>
        <Card title="Backup">
          <BackupForm />
        </Card>
      </Page>
    </div>
  );
}
