import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { useStore } from "../store";
import { isDark } from "../theme";

/** The element's width in CSS pixels; zero until it is laid out. */
export function useWidth(element: RefObject<HTMLElement>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const observer = new ResizeObserver(() => setWidth(target.clientWidth));
    observer.observe(target);
    setWidth(target.clientWidth);
    return () => observer.disconnect();
  }, [element]);
  return width;
}

/** Changes with the theme. A canvas, unlike SVG, must then be painted again. */
export const useDarkTheme = () => useStore(isDark);
