// The rating screen. It is built once, and each comment changes only what it must.

import { button, el, keyHint, showScreen } from "./dom.js";
import { onSingleClick } from "./input.js";
import { Pane } from "./pane.js";
import { Reading } from "./reading.js";
import { offlineWords, setbackWords } from "./screens.js";
import { t, tn } from "./words.js";

/** As many as fit in about one row. */
const FEW_FEATURES = 4;

export class View {
  #terms;
  #item;
  #progress = el("progress", { "aria-label": t("Progress") });
  #count = el("span", { class: "faint", "data-testid": "progress" });
  #saving = el("span", { class: "faint", "data-testid": "saving" });
  #reading;
  #alert = el("div", { role: "status" });
  #dismiss;
  #question = el("h1", { id: "question", dir: "auto" });
  #codes;
  #features;
  #note = el("p", { class: "faint note", dir: "auto" });
  #tools;
  #node;

  /** `tools` are `{ label, key, run, isOn, isHidden }`. */
  constructor(terms, { rate, mark, reveal, stop, dismiss, tools }) {
    this.#terms = terms;
    const keyed = (key, label, onclick, attributes) =>
      button([keyHint(key === "escape" ? t("Esc") : key.toUpperCase()), el("bdi", {}, label)], onclick, { "aria-keyshortcuts": key, ...attributes });
    this.#codes = terms.codes.map(({ code, key, name }) => [code, keyed(key, name, onSingleClick(() => rate(code)))]);
    this.#features = new Map(
      terms.features.map(({ name, key, label, definition }) => [name, keyed(key, label, onSingleClick(() => mark(name)), { title: definition })]),
    );
    this.#tools = tools.map((tool) => [tool, keyed(tool.key, tool.label, onSingleClick(tool.run), { class: "quiet" })]);
    this.#dismiss = button(t("OK"), dismiss, { class: "quiet" });
    this.#reading = new Reading(terms.language);
    this.#reading.node.addEventListener("click", reveal);

    const codes = el("div", { class: "codes", role: "group", "aria-labelledby": "question" }, this.#codes.map(([, node]) => node));
    // Many features leave a phone little height, so there four codes share a row.
    const hasMany = terms.features.length > FEW_FEATURES;
    const count = terms.codes.length;
    const [wide, beside] = [perRow(count, 5), perRow(count, count > 6 ? 4 : 3)];
    codes.style.cssText = `--wide: ${wide}; --beside: ${beside}; --narrow: ${hasMany ? perRow(count, 4) : beside}`;
    const features = el("div", { class: "features", role: "group", "aria-label": t("Features") }, [...this.#features.values()]);
    const controls = [
      el("div", { class: "warning alert" }, this.#alert, this.#dismiss),
      this.#note,
      terms.features.length > 0 && new Pane("marks", features).node,
      this.#question,
      codes,
      el("div", { class: "tools" }, this.#tools.map(([, node]) => node)),
    ];
    this.#node = el(
      "div",
      { class: hasMany ? "card many-features" : "card" },
      el("div", { class: "top" }, this.#count, this.#progress, this.#saving, button(t("Stop"), stop, { class: "quiet" })),
      this.#reading.node,
      el("div", { class: "controls" }, controls),
    );
    // After a click, Space must scroll the text and not press the same button again.
    const refocus = (event) => event.detail && this.#reading.node.focus({ preventScroll: true });
    this.#node.addEventListener("click", refocus, { capture: true });
  }

  /** False while another screen has taken its place. */
  get isShown() {
    return this.#node.isConnected;
  }

  draw(session, item, isBlurred) {
    if (item !== this.#item || !this.isShown) this.#reading.show(item?.blocks);
    this.#item = item;
    if (!this.isShown) showScreen(this.#node);
    this.#reading.node.classList.toggle("blurred", isBlurred);
    const { question } = this.#terms;
    const isChange = item && item.state !== "unanswered" && !item.qualifying;
    const asked = isChange ? t("Change your answer: {question}", { question }) : question;
    setText(this.#question, isBlurred ? t("Press Space or tap the text to reveal it.") : asked);
    for (const [code, node] of this.#codes) setAttribute(node, "aria-current", code === item?.code);
    const marks = item && session.marksOf(item);
    for (const [name, node] of this.#features) setAttribute(node, "aria-pressed", Boolean(marks?.features.includes(name)));
    setText(this.#note, marks?.note ? t("Your note: {note}", { note: marks.note }) : "");
    for (const [tool, node] of this.#tools) {
      setAttribute(node, "aria-disabled", !tool.isOn());
      node.hidden = Boolean(tool.isHidden?.());
    }
    this.#drawStatus(session, item);
  }

  /** What this key does to the texts on screen, if anything. */
  actionFor(key, isShifted) {
    return this.#reading.actionFor(key, isShifted);
  }

  /** On a small screen the features scroll, and a key must not mark one out of sight. */
  bringIntoView(feature) {
    this.#features.get(feature).scrollIntoView({ block: "nearest" });
  }

  #drawStatus(session, item) {
    const { hand, outbox, rated, cap, isOffline, setbacks } = session;
    const most = Math.min(Math.max(this.#terms.goal, rated + hand.unanswered.length), cap);
    const goal = Math.max(most, rated, 1);
    Object.assign(this.#progress, { max: goal, value: rated });
    setText(this.#count, item?.qualifying ? t("Qualification round") : t("{rated} of up to {goal}", { rated, goal }));
    const settled = item && session.hasDraft(item) ? t("Rate to save") : t("All saved");
    setText(this.#saving, outbox.size ? tn("{n} not yet saved", "{n} not yet saved", outbox.size) : settled);
    setText(this.#alert, isOffline ? offlineWords(outbox) : setbackWords(setbacks));
    this.#dismiss.hidden = isOffline || !setbacks.size;
  }
}

/** Rows of nearly equal length, so that no code stands apart from the scale. */
const perRow = (count, most) => Math.ceil(count / Math.ceil(count / most));

/** Writing the same text again would make a screen reader repeat it. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function setAttribute(node, name, value) {
  if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
}
