import { useLayoutEffect, useRef } from "preact/hooks";

/** The end of a log. It follows new lines unless the reader has scrolled up. */
export function Output({ label, text }: { label: string; text: string }) {
  const element = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) element.current?.scrollTo(0, element.current.scrollHeight);
  }, [text]);
  return (
    <pre
      ref={element}
      class="output"
      role="region"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: pre }) => (follows.current = pre.scrollHeight - pre.scrollTop - pre.clientHeight < 8)}
    >
      {text}
    </pre>
  );
}
