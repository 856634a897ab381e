// Markdown becomes elements and text, never markup: HTML in it is shown as it was typed.
import { Lexer, type MarkedToken, type Token } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";

/** Some texts take a parser quadratic time, so one past this length is shown plain. */
const MAX_LENGTH = 20_000;

const decoded = (text: string) =>
  text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent ?? entity,
  );

function outside(address: string, label: ComponentChildren) {
  if (!/^(https?:\/\/|mailto:|#\/)/i.test(address)) return label;
  return (
    <a href={address} target={address.startsWith("#") ? undefined : "_blank"} rel="noopener noreferrer">
      {label}
    </a>
  );
}

const elements = (tokens: Token[]) => tokens.map((token) => element(token as MarkedToken));

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{elements(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 2, 6)}`, {}, elements(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, {}, elements(token.tokens));
    case "br":
    case "hr":
      return h(token.type, {});
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "list":
      return token.ordered ? (
        <ol start={token.start || 1}>{elements(token.items)}</ol>
      ) : (
        <ul>{elements(token.items)}</ul>
      );
    case "list_item":
      return <li>{elements(token.tokens)}</li>;
    case "table":
      return (
        <table>
          {[token.header, ...token.rows].map((row) => (
            <tr>{row.map((cell) => h(cell.header ? "th" : "td", {}, elements(cell.tokens)))}</tr>
          ))}
        </table>
      );
    case "link":
      return outside(token.href, elements(token.tokens));
    case "image": // Loading it would tell another site who reads this page.
      return outside(token.href, token.text || token.href);
    case "text":
      return token.tokens ? elements(token.tokens) : decoded(token.text);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

function rendered(text: string) {
  try {
    if (text.length <= MAX_LENGTH) return elements(Lexer.lex(text));
  } catch {
    // It is nested more deeply than the stack allows.
  }
  return <pre>{text}</pre>;
}

export const Markdown = ({ text }: { text: string }) => (
  <div class="markdown">{useMemo(() => rendered(text), [text])}</div>
);

/** The first paragraph, for a list or a heading. */
export const Summary = ({ text }: { text: string }) => (
  <Markdown
    text={text
      .trim()
      .split(/\n\s*\n/)[0]
      .replace(/^#+ /, "")
      .slice(0, 400)}
  />
);
