// The server's events. A browser allows six connections to a host, so only visible pages listen, and those share one stream.
import { Store } from "../store";
import { readJson } from "./json";
import type { Status } from "./types";

const TOPICS = ["status", "notification", "activities"] as const;
export type Topic = (typeof TOPICS)[number];

/** `refused` is a stale token, and `gone` no answer. */
export type Link = "open" | "gone" | "refused";

export const link = new Store<Link>("open");
export const status = new Store<Status | null>(null);
export const visible = new Store(!document.hidden);

/** Each counts the events of its topic. */
export const ticks = { status: new Store(0), notification: new Store(0), activities: new Store(0) };

type News = { topic: Topic; data: string } | { link: Link };

const RETRY_MS = 2000;
const name = `shoal ${location.pathname}`;
const otherPages = new BroadcastChannel(name);

function hear(news: News) {
  if ("link" in news) return link.set(news.link);
  link.set("open");
  if (news.topic === "status") status.set(readJson(news.data) as unknown as Status);
  ticks[news.topic].set(ticks[news.topic].value + 1);
}

function tell(news: News) {
  hear(news);
  otherPages.postMessage(news);
}

/** An EventSource does not say why it failed. */
const diagnose = (): Promise<Link> =>
  fetch("api/status").then(
    (reply) => (reply.status === 403 || reply.status === 401 ? "refused" : reply.ok ? "open" : "gone"),
    () => "gone",
  );

async function stream(stop: AbortSignal) {
  while (!stop.aborted) {
    const source = new EventSource("api/events");
    for (const topic of TOPICS) source.addEventListener(topic, ({ data }) => tell({ topic, data }));
    await new Promise((ended) => (source.onerror = stop.onabort = ended));
    source.close();
    if (stop.aborted) return;
    tell({ link: await diagnose() });
    await new Promise((later) => setTimeout(later, RETRY_MS));
  }
}

export function followEvents() {
  let listening = new AbortController();
  const follow = () => {
    listening.abort();
    visible.set(!document.hidden);
    if (document.hidden) return;
    const { signal } = (listening = new AbortController());
    // Locks exist only on localhost and over HTTPS. The request fails only by being aborted.
    if (isSecureContext) navigator.locks.request(name, { signal }, () => stream(signal)).catch(() => undefined);
    else void stream(signal);
  };
  otherPages.onmessage = ({ data }) => hear(data as News);
  document.addEventListener("visibilitychange", follow);
  follow();
}
