import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { formatCount } from "../plot/format";
import { useStore } from "../store";
import { type ThemeChoice, themeChoice } from "../theme";
import { access, useMay, useQuery } from "./api";
import { Overlays } from "./controls/dialogs";
import { Select } from "./controls/inputs";
import { Notice, sentence } from "./controls/layout";
import { link, status } from "./events";
import { href, usePlace } from "./router";
import { pendingIn } from "./types";

const THEMES = [
  ["system", "System theme"],
  ["light", "Light theme"],
  ["dark", "Dark theme"],
] as const;

const LEVELS = { read: "Read-only", run: "Runs allowed, no edits", manage: "" };

function Entry({ path, label, count, counts }: { path: string[]; label: string; count?: number; counts?: string }) {
  const here = usePlace().path;
  const isHere = path.length > 1 ? path.every((part, i) => here[i] === part) : (here[0] ?? "simulators") === path[0];
  const isOuter = path.length === 1 && here[0] === "simulators" && here.length > 1;
  return (
    <a
      href={href(path)}
      class={path.length > 1 ? "inner" : undefined}
      aria-current={isHere && !isOuter ? "page" : undefined}
    >
      <span>{label}</span>
      {!!count && (
        <span class="count" title={counts}>
          {formatCount(count)}
          <span class="unseen"> {counts}</span>
        </span>
      )}
    </a>
  );
}

function Menu() {
  const now = useStore(status);
  const [mayRun, mayManage] = [useMay("run"), useMay("manage")];
  const unread = useQuery<{ unread: number }>(mayRun ? "api/notifications" : null, {}, { on: "notification" }).data
    ?.unread;
  const level = LEVELS[useStore(access)];
  return (
    <nav id="menu" aria-label="Main">
      <Entry path={["simulators"]} label="Simulators" />
      {now?.simulators
        .map(({ name }) => name)
        .sort((a, b) => a.localeCompare(b))
        .map((name) => (
          <Entry key={name} path={["simulators", name]} label={name} />
        ))}
      <Entry path={["jobs"]} label="Jobs" count={now ? pendingIn(now) + pendingIn(now.analyses) : 0} counts="pending" />
      <Entry path={["activities"]} label="Pools and studies" />
      <Entry path={["hosts"]} label="Hosts" />
      {mayRun && <hr />}
      {mayRun && <Entry path={["notifications"]} label="Notifications" count={unread} counts="unread" />}
      {mayManage && <Entry path={["log"]} label="Log" />}
      {mayManage && <Entry path={["settings"]} label="Settings" />}
      <div class="menu-end">
        {level && <span class="badge">{level}</span>}
        <Select
          bare
          label="Theme"
          options={THEMES}
          value={useStore(themeChoice)}
          onChange={(choice) => themeChoice.set(choice as ThemeChoice)}
        />
      </div>
    </nav>
  );
}

function Troubles() {
  const [state, now] = [useStore(link), useStore(status)];
  if (state === "gone") {
    return (
      <Notice>
        <b>The server does not answer,</b> so this page may be out of date. It keeps trying. Check that{" "}
        <code>shoal serve</code> and any SSH tunnel are running.
      </Notice>
    );
  }
  if (state === "refused") {
    return (
      <Notice>
        <b>This link is no longer valid.</b> The server has a new token each time it starts. Open the URL that{" "}
        <code>shoal serve</code> printed last.
      </Notice>
    );
  }
  return now?.troubles.length ? (
    <Notice tone="plain">
      {now.troubles.map((trouble) => (
        <p key={trouble}>{sentence(trouble)}</p>
      ))}
    </Notice>
  ) : null;
}

/** What surrounds every page. */
export function Shell({ children }: { children: ComponentChildren }) {
  const where = usePlace().path.slice(0, 2).join("/");
  const main = useRef<HTMLElement>(null);
  const [isOpen, setOpen] = useState(false);
  const first = useRef(true);
  useEffect(() => {
    setOpen(false);
    if (!first.current) main.current?.focus({ preventScroll: true });
    first.current = false;
    scrollTo(0, 0);
  }, [where]);
  return (
    <div class="shell">
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <aside class={isOpen ? "open" : undefined}>
        <div class="brand">
          <a href="#/">shoal</a>
          <button aria-expanded={isOpen} aria-controls="menu" onClick={() => setOpen(!isOpen)}>
            Menu
          </button>
        </div>
        <Menu />
      </aside>
      <main ref={main} tabIndex={-1}>
        <div class="troubles">
          <Troubles />
        </div>
        {children}
      </main>
      <Overlays />
    </div>
  );
}
