// A plot of the page as an SVG file that needs no style sheet, no theme and no server.
import { CHARACTER_WIDTH } from "./ticks";

const SVG = "http://www.w3.org/2000/svg";
const PAINT = ["fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "stroke-linecap"];
const PROPERTIES: Record<string, string[] | undefined> = {
  path: [...PAINT, "stroke-linejoin", "stroke-dasharray", "shape-rendering"],
  text: [...PAINT, "font-size", "font-weight", "paint-order"],
};
const [MARGIN, ROW] = [12, 18];
/** What XML cannot hold. */
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function element(name: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

function copied(source: Element): Element {
  const copy = document.createElementNS(SVG, source.localName);
  for (const { name, value } of source.attributes) {
    if (name !== "class" && name !== "style") copy.setAttribute(name, value);
  }
  const style = getComputedStyle(source);
  for (const name of PROPERTIES[source.localName] ?? []) copy.setAttribute(name, style.getPropertyValue(name));
  copy.append(...[...source.childNodes].map((node) => (node instanceof Element ? copied(node) : node.cloneNode())));
  return copy;
}

/** For paper, whichever theme the page has. */
function inLightTheme<T>(work: () => T): T {
  const { dataset } = document.documentElement;
  const theme = dataset.theme;
  dataset.theme = "light";
  try {
    return work();
  } finally {
    dataset.theme = theme;
  }
}

function wrapped(text: string, width: number): string[] {
  const room = Math.floor(width / (0.85 * CHARACTER_WIDTH));
  return text.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S{${room}}`, "gu")) ?? [];
}

async function embed(image: Element) {
  const reply = await fetch(image.getAttribute("href") ?? "");
  if (!reply.ok) return image.remove();
  const reader = new FileReader();
  reader.readAsDataURL(await reply.blob());
  await new Promise((resolve) => (reader.onloadend = resolve));
  image.removeAttribute("href");
  image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", reader.result as string);
}

/** Takes the plot and the legend in `container`, and puts the notes below them. */
export async function standaloneSvg(container: Element, notes: readonly string[]): Promise<string> {
  const plot = container.querySelector<SVGSVGElement>(".plot > svg");
  if (!plot) throw new Error("There is no plot to save.");
  const { width, height } = plot.viewBox.baseVal;
  const text = (x: number, y: number, content: string) =>
    element("text", { x, y, "font-size": 12, fill: "#586474" }, content);
  let [x, y] = [0, height + ROW];
  const parts = inLightTheme(() => {
    const entries = [...container.querySelectorAll(".legend li")].flatMap((entry) => {
      const length = 44 + CHARACTER_WIDTH * entry.textContent.length;
      if (x > 0 && x + length > width) [x, y] = [0, y + ROW];
      const marks = [...entry.querySelectorAll("path")].map(copied);
      const parts = [
        element("g", { transform: `translate(${x} ${y - 11})` }, ...marks),
        text(x + 30, y, entry.textContent),
      ];
      x += length;
      return parts;
    });
    return [...[...plot.children].map(copied), ...entries];
  });
  if (x === 0) y -= ROW;
  for (const line of notes.flatMap((note) => wrapped(note, width))) parts.push(text(0, (y += ROW), line));
  const size = { width: width + 2 * MARGIN, height: y + 2 * MARGIN };
  const file = element(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": "Inter, Helvetica, Arial, sans-serif" },
    element("title", {}, plot.getAttribute("aria-label") ?? ""),
    element("rect", { ...size, fill: "#fff" }),
    element("g", { transform: `translate(${MARGIN} ${MARGIN})` }, ...parts),
  );
  await Promise.all([...file.querySelectorAll("image")].map(embed));
  return new XMLSerializer().serializeToString(file).replace(FORBIDDEN, "\ufffd");
}
