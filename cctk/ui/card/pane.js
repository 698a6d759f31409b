// A box that scrolls by itself, and shows at each end whether there is more.

import { button, el } from "./dom.js";
import { t } from "./words.js";

const SLACK_PX = 2;
/** Of the box's height. The overlap lets the eye find its line again. */
const PAGE = 0.7;

export class Pane {
  node;
  #scroller;
  #sizes;
  #lead;

  /** `heading` stays in sight. `lead` is a node of the content whose start must be in sight at first. */
  constructor(name, content, { heading, lead } = {}) {
    const inner = el("div", {}, content);
    const cue = (end, label, direction) =>
      button(label, () => this.turn(direction), { class: `more ${end}`, tabindex: "-1", "aria-hidden": "true" });
    this.#lead = lead;
    this.#scroller = el("div", { class: "scroller", onscroll: () => this.#showCues() }, inner);
    this.node = el("div", { class: `pane ${name}` }, heading, this.#scroller, cue("above", `↑ ${t("More")}`, -1), cue("below", `↓ ${t("More")}`, 1));
    // An observer runs after the frame's own layout, so measuring there does not slow a key down.
    this.#sizes = new ResizeObserver(() => this.#onResize());
    this.#sizes.observe(this.#scroller);
    this.#sizes.observe(inner);
  }

  /** `direction` is 1 for down and -1 for up. */
  hasMore(direction) {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    return (direction > 0 ? scrollHeight - clientHeight - scrollTop : scrollTop) > SLACK_PX;
  }

  turn(direction, share = PAGE) {
    this.#scroller.scrollBy(0, direction * share * this.#scroller.clientHeight);
  }

  discard() {
    this.#sizes.disconnect();
  }

  #onResize() {
    const lead = this.#lead;
    this.#lead = null;
    if (lead && this.hasMore(1)) {
      const start = Math.min(lead.offsetHeight, 3 * parseFloat(getComputedStyle(lead).lineHeight));
      if (lead.offsetTop + start > this.#scroller.clientHeight) this.#scroller.scrollTop = lead.offsetTop;
    }
    this.#showCues();
  }

  #showCues() {
    const [above, below] = [this.hasMore(-1), this.hasMore(1)];
    this.node.classList.toggle("has-above", above);
    this.node.classList.toggle("has-below", below);
    if (above || below) this.#scroller.tabIndex = 0; // Safari's Tab key would pass it by.
  }
}
