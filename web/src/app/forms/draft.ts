// What has been typed belongs to its entry in the browser's history, so that Back finds it again. It stays in memory,
// since a command may hold a secret.
import { useLayoutEffect, useState } from "preact/hooks";

const drafts = new Map<string, unknown>();

function currentEntry(): number {
  const state = history.state as { entry: number } | null;
  if (state) return state.entry;
  const entry = Math.random();
  history.replaceState({ entry }, "");
  return entry;
}

/** As `useState`. No other draft of the page may have this name. */
export function useDraft<T>(name: string, start: T) {
  const [key] = useState(() => `${currentEntry()} ${name}`);
  const [first] = useState((drafts.get(key) ?? start) as T);
  const state = useState(first);
  useLayoutEffect(() => {
    if (state[0] !== first || drafts.has(key)) drafts.set(key, state[0]);
  }, [state[0]]);
  return state;
}
