import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the components, and tells those who listen when it changes. */
export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener(value);
  }

  /** Returns the function that ends the listening. */
  listen(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(() => store.value);
  useLayoutEffect(() => {
    show(() => store.value);
    return store.listen((value) => show(() => value));
  }, [store]);
  return store.value;
}

/** A store that this browser remembers, where it allows that. */
export function remembered<T>(key: string, usual: T): Store<T> {
  const store = new Store(usual);
  try {
    store.set((JSON.parse(localStorage.getItem(`shoal.${key}`) ?? "null") as T | null) ?? usual);
    store.listen((value) => localStorage.setItem(`shoal.${key}`, JSON.stringify(value)));
  } catch {
    // With storage switched off, the choice lasts as long as the page.
  }
  return store;
}
