import type { ComponentChildren } from "preact";

interface Titled {
  title: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, lead, children }: Titled & { lead?: ComponentChildren }) {
  return (
    <section>
      <h2>{title}</h2>
      {lead && <p class="lead">{lead}</p>}
      {children}
    </section>
  );
}

/** One of several small plots. */
export function Panel({ title, detail, children }: Titled & { detail?: ComponentChildren }) {
  return (
    <figure class="panel">
      <figcaption>
        <b>{title}</b> <span>{detail}</span>
      </figcaption>
      {children}
    </figure>
  );
}

/** Scrolls sideways where the page is too narrow, and a long one also up and down. */
export function Table({ label, long, children }: { label: string; long?: boolean; children: ComponentChildren }) {
  return (
    <div class={long ? "scroller long" : "scroller"} role="region" aria-label={label} tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}

export function Facts({ facts }: { facts: readonly (readonly [name: string, value: string])[] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ color: colour }} />;
}
