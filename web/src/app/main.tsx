import "../theme";
import "./styles/shell.css";
import "./styles/page.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/tables.css";
import "./styles/records.css";

import { render } from "preact";

import { access, exported, get } from "./api";
import { App } from "./App";
import { followEvents, link, status } from "./events";
import type { Access, Status } from "./types";

async function greet() {
  const [index, now] = await Promise.all([get<{ access?: Access }>("api"), get<Status>("api/status")]);
  access.set(index.access ?? "manage");
  status.set(now);
}

// If the server is away, the stream of events finds out why, and when it is back.
const tryGreeting = () => greet().catch(() => undefined);
link.listen((state) => state === "open" && void tryGreeting());
if (!exported) followEvents();
void tryGreeting().then(() => render(<App />, document.body.appendChild(document.createElement("div"))));
