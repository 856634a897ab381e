// Applies the theme: the reader's choice, or else the system's.
import "./theme.css";

import { remembered, Store } from "./store";

export type ThemeChoice = "system" | "light" | "dark";

export const themeChoice = remembered<ThemeChoice>("theme", "system");
export const isDark = new Store(false);

const systemIsDark = matchMedia("screen and (prefers-color-scheme: dark)");

function apply() {
  const dark = themeChoice.value === "system" ? systemIsDark.matches : themeChoice.value === "dark";
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  isDark.set(dark);
}

themeChoice.listen(apply);
systemIsDark.addEventListener("change", apply);
apply();
