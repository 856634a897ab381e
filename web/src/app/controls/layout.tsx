import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";

import type { Answer } from "../api";

interface Parent {
  children?: ComponentChildren;
}

export type Link = readonly [label: string, href: string];

interface PageProps extends Parent {
  title: string;
  /** The pages above this one. */
  trail?: Link[];
  /** Stands beside the title. */
  badge?: ComponentChildren;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
}

export function Page({ title, trail = [], badge, lead, actions, children }: PageProps) {
  useEffect(() => void (document.title = `${title} · shoal`), [title]);
  return (
    <>
      <div class="page-head">
        <div>
          {trail.length > 0 && (
            <nav class="trail" aria-label="Breadcrumb">
              {trail.map(([label, to]) => (
                <a key={to} href={to}>
                  {label}
                </a>
              ))}
            </nav>
          )}
          <div class="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {lead && <div class="muted">{lead}</div>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </>
  );
}

export function Card({ title, actions, children }: Parent & { title?: string; actions?: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      {(title || actions) && (
        <div class="card-head">
          <h2>{title}</h2>
          <div class="row">{actions}</div>
        </div>
      )}
      {children}
    </section>
  );
}

export function Tabs({ label, tabs, current }: { label: string; tabs: Link[]; current: string }) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([name, to], i) => (
        <a key={i} href={to} aria-current={name === current ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

/** Says what is missing, and what to do next. */
export function Empty({ title, children, action }: Parent & { title: string; action?: ComponentChildren }) {
  return (
    <div class="empty-state">
      <b>{title}</b>
      {children && <p>{children}</p>}
      {action && <div class="row">{action}</div>}
    </div>
  );
}

export function Notice({ tone = "bad", children }: Parent & { tone?: "bad" | "good" | "plain" }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The server's messages begin in lower case. Some begin with a user's name for something, which must stay as it is. */
export const sentence = (message: string) =>
  /^(the|this|there|an?|no|one|two|say|give) /.test(message) ? capitalised(message) : message;

/** Shows a reply, or why there is none. */
export function Loaded<T>({ answer, children }: { answer: Answer<T>; children: (data: T) => ComponentChildren }) {
  if (answer.error) return <Notice>{sentence(answer.error.message)}</Notice>;
  if (answer.data !== undefined) return <>{children(answer.data)}</>;
  return (
    <p class="loading" aria-busy="true">
      Loading…
    </p>
  );
}

/** Names with their values. A row with no value is left out. */
export function Details({ rows }: { rows: (readonly [name: string, value: ComponentChildren])[] }) {
  return (
    <dl class="details">
      {rows
        .filter(([, value]) => value !== null && value !== undefined && value !== false && value !== "")
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
