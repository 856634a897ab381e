// Every request to the server. Paths are relative, as in `get("api/runs", { simulator })`.
import { useEffect, useState } from "preact/hooks";

import { Store, useStore } from "../store";
import { link, status, ticks, type Topic, visible } from "./events";
import { Missing } from "./export/records";
import { Export, storedFile } from "./export/routes";
import { readJson, writeJson } from "./json";
import { pathText, type Query, queryText } from "./router";
import { type Access, pendingIn } from "./types";

export class ApiError extends Error {
  constructor(
    message: string,
    /** As in docs/api.md, or `Unreachable`. */
    readonly type: string,
  ) {
    super(message);
  }
}

/** Stands in for the server, in the pages that `shoal export` writes. */
export const exported =
  document.querySelector("meta[name=shoal-export]") &&
  new Export(async (address) => {
    const reply = await fetch(address, { cache: "no-cache" });
    return reply.ok ? reply.blob() : undefined;
  });

/** Joins parts that may hold any character: `apiPath("hosts", name, "check")`. */
export const apiPath = (...parts: string[]) => `api/${pathText(parts)}`;

/** The address of a reply, for a link or an image. */
export const url = (path: string, query?: Query) => path + queryText(query);

export const fileUrl = (kind: "runs" | "analyses", id: string, file: string) =>
  exported ? storedFile(id, file) : url(apiPath(kind, id, "files", ...file.split("/")));

function refusal(code: number, text: string): ApiError {
  try {
    const { message, type } = (JSON.parse(text) as { error: { message: string; type: string } }).error;
    return new ApiError(message, type);
  } catch {
    return new ApiError(`The server answered with status ${code}.`, "Failed"); // A proxy's own page.
  }
}

async function getText(address: string, init?: RequestInit): Promise<string> {
  if (exported) {
    return exported.answer(address).then(writeJson, (error: Error) => {
      throw new ApiError(error.message, error instanceof Missing ? "NotFound" : "InvalidInput");
    });
  }
  const [reply, text] = await fetch(address, init)
    .then(async (reply) => [reply, await reply.text()] as const)
    .catch(() => Promise.reject(new ApiError("The server does not answer.", "Unreachable")));
  if (!reply.ok) throw refusal(reply.status, text);
  return text;
}

/** The beginning of a file, which may be far too large to load. */
export async function getStart(address: string, bytes: number): Promise<{ text: string; isCut: boolean }> {
  const reply = await fetch(address);
  if (!reply.ok || !reply.body) throw refusal(reply.status, await reply.text());
  const reader = reply.body.getReader();
  const parts: BlobPart[] = [];
  for (let size = 0; size <= bytes;) {
    const { value } = await reader.read();
    if (!value) break;
    parts.push(value);
    size += value.length;
  }
  await reader.cancel();
  const start = new Blob(parts);
  return { text: await start.slice(0, bytes).text(), isCut: start.size > bytes };
}

export const get = async <T>(path: string, query?: Query) => readJson(await getText(url(path, query))) as T;

/** Sends a request that changes nothing, such as a dry run. */
export async function ask<T>(path: string, body: object, method = "POST"): Promise<T> {
  const headers = { "Content-Type": "application/json" };
  return readJson(await getText(path, { method, headers, body: writeJson(body) })) as T;
}

const ownChanges = new Store(0);

/** Sends a change, after which all that the page shows is read again at once. */
export async function post<T>(path: string, body: object = {}, method = "POST"): Promise<T> {
  const reply = await ask<T>(path, body, method);
  ownChanges.set(ownChanges.value + 1);
  return reply;
}

export const access = new Store<Access>("read");

/** Whether the server allows what needs this level. */
export function useMay(level: "run" | "manage"): boolean {
  const granted = useStore(access);
  return granted === "manage" || granted === level;
}

let lastTouched = performance.now();
for (const type of ["pointermove", "keydown", "wheel", "hashchange"]) {
  addEventListener(type, () => (lastTouched = performance.now()), { passive: true });
}

/**
 * How long a query rests after a reply. While jobs run, it takes at most a twentieth of the server's time, and a page
 * that nobody touches asks less and less often. The end of the work is shown at once.
 */
function restAfter(tookMs: number, topic: Topic): number {
  const now = status.value;
  if (topic === "status" && now && pendingIn(now) + pendingIn(now.analyses) === 0) return Math.max(300, 2 * tookMs);
  const untouched = performance.now() - lastTouched;
  return Math.max(1000, Math.min(untouched / 4, topic === "status" ? 20_000 : 3000), 20 * tookMs);
}

export interface Answer<T> {
  data?: T;
  error?: ApiError;
  /** The reply to the present request has not come yet. */
  loading: boolean;
}

interface Refreshing {
  /** The events after which it is read again; by default `status`. */
  on?: Topic | "never";
  /** Also read it again at this interval, for what changes with no event. */
  everyMs?: number;
  /** Keep the last reply while a new query for the same path loads. */
  keep?: boolean;
}

/** Reads a path, or nothing if that is null, and keeps the reply fresh while the page is visible. */
export function useQuery<T>(path: string | null, query?: Query, refreshing: Refreshing = {}): Answer<T> {
  const { on = "status", everyMs, keep } = refreshing;
  const address = path === null ? null : url(path, query);
  const [held, hold] = useState<{ path?: string; address?: string; data?: T; error?: ApiError }>({});

  useEffect(() => {
    if (path === null || address === null) return undefined;
    const stop = new AbortController();
    let [isDue, isUrgent, isOut] = [true, true, false];
    let [answeredAt, took, timer] = [0, 0, 0];
    let lastText: string | undefined;

    async function read(address: string, path: string) {
      // After an event, all open pages may share one reply.
      const headers = isDue && !isUrgent && on === "status" ? { "Cache-Control": "max-stale" } : undefined;
      [isDue, isUrgent, isOut] = [false, false, true];
      const start = performance.now();
      try {
        const text = await getText(address, { headers, signal: stop.signal });
        if (text !== lastText && !stop.signal.aborted) hold({ path, address, data: readJson(text) as T });
        lastText = text;
      } catch (caught) {
        if (stop.signal.aborted) return;
        const error = caught as ApiError;
        const isPassing = ["Unreachable", "Overloaded", "Leaving", "Forbidden"].includes(error.type);
        hold((old) => (isPassing && old.address === address && old.data ? old : { path, address, error }));
        [lastText, isDue] = [undefined, isDue || (isPassing && error.type !== "Forbidden")];
      }
      answeredAt = performance.now();
      [took, isOut] = [answeredAt - start, false];
      plan();
    }

    function plan() {
      clearTimeout(timer);
      if (isOut || stop.signal.aborted || path === null || address === null) return;
      if (!isUrgent && !(visible.value && link.value === "open" && (isDue || everyMs))) return;
      const rest = isDue ? restAfter(took, on === "never" ? "status" : on) : Math.max(everyMs ?? 0, 20 * took);
      const wait = isUrgent ? 0 : answeredAt + Math.min(rest, Math.max(everyMs ?? rest, 20 * took)) - performance.now();
      if (wait > 0) timer = setTimeout(plan, wait);
      else void read(address, path);
    }

    const expire = () => ((isDue = true), plan());
    const endings = [
      visible.listen(plan),
      link.listen(expire),
      ownChanges.listen(() => ((isUrgent = true), plan())),
      ...(on === "never" ? [] : [ticks[on].listen(expire)]),
    ];
    plan();
    return () => {
      stop.abort();
      clearTimeout(timer);
      for (const end of endings) end();
    };
  }, [address, on, everyMs]);

  if (held.address === address) return { data: held.data, error: held.error, loading: false };
  return { data: keep && held.path === path ? held.data : undefined, loading: address !== null };
}
