// The texts of one item. The last block, which is the one to rate, has a pane to itself, so
// nothing can push it out of sight.

import { el, keyHint, written } from "./dom.js";
import { Pane } from "./pane.js";
import { t } from "./words.js";

/** Each key's direction, and how much of a pane it scrolls if not a page. */
const SCROLL_KEYS = new Map([
  [" ", [1]],
  ["pagedown", [1]],
  ["pageup", [-1]],
  ["arrowdown", [1, 0.2]],
  ["arrowup", [-1, 0.2]],
]);

export class Reading {
  node = el("section", { class: "reading", tabindex: "-1", "aria-label": t("Text"), "aria-live": "polite" });
  #language;
  #panes = [];
  #foldKey;

  constructor(language) {
    this.#language = language;
  }

  /** New panes start at their top. Scrolling old ones back would force a layout on each key. */
  show(blocks) {
    for (const pane of this.#panes) pane.discard();
    this.#foldKey = blocks?.find((block) => block.folded)?.key;
    this.#panes = blocks ? this.#panesOf(blocks) : [];
    const nodes = this.#panes.map((pane) => pane.node);
    this.node.replaceChildren(...(blocks ? nodes : [el("p", { class: "faint" }, t("Waiting for the server…"))]));
  }

  /** What this key does to the texts, if anything. Scrolling goes through the panes in turn. */
  actionFor(key, isShifted) {
    if (key && key === this.#foldKey) return () => this.node.querySelector("details").toggleAttribute("open");
    if (!SCROLL_KEYS.has(key)) return null;
    const [direction, share] = key === " " && isShifted ? [-1] : SCROLL_KEYS.get(key);
    const panes = direction > 0 ? this.#panes : [...this.#panes].reverse();
    const scroll = () => panes.find((pane) => pane.hasMore(direction))?.turn(direction, share);
    return Object.assign(scroll, { repeats: true });
  }

  #panesOf(blocks) {
    const last = blocks.at(-1);
    const toRate = new Pane("to-rate", this.#text(last), { heading: el("h2", {}, last.label) });
    const others = blocks.slice(0, -1).map((block) => this.#block(block));
    return others.length ? [new Pane("others", others, { lead: others.at(-1) }), toRate] : [toRate];
  }

  #block(block) {
    if (!block.folded) return el("div", { class: "block" }, el("h2", {}, block.label), this.#text(block));
    const summary = el("summary", { class: "faint" }, keyHint(block.key.toUpperCase()), block.label);
    const ontoggle = ({ target }) => target.scrollIntoView({ block: "start" });
    return el("details", { class: "block", ontoggle }, summary, block.folded.map((text) => this.#text({ text })));
  }

  /** Empty lines at the start could fill the pane, so they take no room. */
  #text({ name, text }) {
    const blank = /^\s*\n/.exec(text)?.[0] ?? "";
    const parts = [blank && el("span", { hidden: true }, blank), text.slice(blank.length)];
    return written(parts, { "data-testid": name, lang: this.#language });
  }
}
