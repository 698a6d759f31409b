// The study's questions about the annotator, before the comments and after them.

import { el, row, showSheet } from "./dom.js";
import { signOutButton } from "./leaving.js";
import { inStorage } from "./outbox.js";
import { t } from "./words.js";

const MAX_TEXT = 1000;
const MAX_NUMBER = 1e9;

/** An answer is filed under its question's seal, and is null where the person prefers not to say. */
export class Questionnaire {
  /** The answers that the server has not acknowledged. They outlive the tab. */
  unsent;
  #key;
  #isPreview;
  #given = new Set();
  #shown = new Set();

  constructor(annotator) {
    this.#key = `cctk:questionnaire:${annotator}`;
    this.#isPreview = annotator === "preview";
    this.unsent = this.#load("localStorage") ?? {};
  }

  get isUnsent() {
    return Object.keys(this.unsent).length > 0;
  }

  /** What is still to ask at this time, "before" or "after". */
  due(reply, when) {
    const isOpen = ({ seal }) => !(seal in this.unsent || (reply.forgets && this.#given.has(seal)));
    return (reply?.questions ?? []).filter((question) => question.when === when && isOpen(question));
  }

  acknowledge(sent) {
    if (!Object.keys(sent).length) return;
    this.unsent = Object.fromEntries(Object.entries(this.unsent).filter(([seal]) => !(seal in sent)));
    this.#keep("localStorage", this.isUnsent && this.unsent);
  }

  /** Resolves once every question has an answer. What is typed until then outlasts a reload. */
  ask(questions, hasCode = false) {
    const { when } = questions[0];
    const draft = this.#load("sessionStorage") ?? {};
    const fields = questions.map((question) => new Field(question, draft[question.seal]));
    const bySeal = (part) => Object.fromEntries(fields.map((field) => [field.seal, field[part]]));
    const send = el("button", { class: "primary", "data-testid": "start" }, t("Continue"));
    const form = el("form", { novalidate: true, autocomplete: "off" }, fields.map((field) => field.node), row(send, signOutButton()));
    form.addEventListener("input", () => this.#keep("sessionStorage", bySeal("draft")));
    // The second half of a double click on the screen before must not choose an answer.
    form.addEventListener("click", (event) => event.detail > 1 && event.preventDefault(), { once: true });
    const nodes = [
      when === "after" && el("p", {}, t("Your ratings are saved. These questions are the last step.")),
      hasCode && el("p", { class: "warning" }, t("Your completion code comes after them. Do not close this page yet.")),
      el("p", {}, t("Your answers are stored under your pseudonym. For any question, you can prefer not to say.")),
      this.#shown.has(when) && el("p", { class: "warning" }, t("The questions have just changed. Please answer these too.")),
      form,
    ];
    this.#shown.add(when);
    showSheet(when === "before" ? t("Before you start") : t("Before you finish"), nodes, { "data-testid": "questionnaire" });
    return new Promise((resolve) => {
      form.addEventListener("submit", (event) => {
        event.preventDefault();
        const [wrong] = fields.filter((field) => !field.check());
        if (wrong) return wrong.focus();
        for (const control of form.elements) control.disabled = true;
        for (const { seal } of questions) this.#given.add(seal);
        this.unsent = { ...this.unsent, ...bySeal("answer") };
        this.#keep("localStorage", this.unsent);
        this.#keep("sessionStorage", null);
        resolve();
      });
    });
  }

  #load(storage) {
    return inStorage(() => JSON.parse(window[storage].getItem(this.#key)));
  }

  #keep(storage, value) {
    if (this.#isPreview) return;
    inStorage(() => (value ? window[storage].setItem(this.#key, JSON.stringify(value)) : window[storage].removeItem(this.#key)));
  }
}

/** One question's controls. Declining clears the others, and they clear it. */
class Field {
  #question;
  #inputs;
  #decline;
  #error;

  constructor(question, draft) {
    const { seal, kind, text } = (this.#question = question);
    const [label, hint, error] = ["label", "hint", "error"].map((part) => `${part}-${seal}`);
    const box = (more) => el("input", { type: kind === "one" || kind === "scale" ? "radio" : "checkbox", name: seal, ...more });
    const option = (input, words) => el("label", { class: "option" }, input, el("span", { dir: "auto" }, words));
    const typed = { "aria-labelledby": label, "aria-describedby": `${hint} ${error}` };
    const options = optionsOf(question);
    if (kind === "text") this.#inputs = [el("textarea", { rows: "3", maxlength: MAX_TEXT, dir: "auto", ...typed })];
    else if (kind === "number") this.#inputs = [el("input", { type: "text", dir: "ltr", inputmode: question.low !== null && question.low >= 0 && "decimal", ...typed })];
    else this.#inputs = options.map(() => box());
    this.seal = seal;
    this.#decline = box({ "data-testid": "decline" });
    this.#error = el("p", { id: error, class: "warning", hidden: true });
    this.node = el(
      "fieldset",
      { class: "question", "aria-describedby": `${hint} ${error}`, oninput: (event) => this.#changed(event.target) },
      el("legend", { id: label, class: "text", dir: "auto" }, text),
      el("div", { id: hint, class: "faint" }, hintOf(question)),
      this.#error,
      options.length ? options.map((words, at) => option(this.#inputs[at], words)) : this.#inputs,
      option(this.#decline, t("Prefer not to say")),
    );
    for (const [at, state] of (draft ?? []).entries()) set(this.#controls[at], state);
  }

  get draft() {
    return this.#controls.map((input) => (isTyped(input) ? input.value : input.checked));
  }

  /** What the server is sent, or undefined where there is no valid answer yet. */
  get answer() {
    const { kind, low, high } = this.#question;
    if (this.#decline.checked) return null;
    if (kind === "text") return this.#inputs[0].value.trim() || undefined;
    if (kind === "number") {
      const number = numberIn(this.#inputs[0].value);
      return number >= (low ?? -MAX_NUMBER) && number <= (high ?? MAX_NUMBER) ? number : undefined;
    }
    const places = this.#inputs.flatMap((input, at) => (input.checked ? [at] : []));
    if (!places.length) return undefined;
    return { one: places[0], several: places, scale: low + places[0] }[kind];
  }

  /** Says what is wrong, if anything is. */
  check() {
    const isRight = this.answer !== undefined;
    const isMistyped = this.#question.kind === "number" && this.#inputs[0].value.trim();
    const words = isMistyped ? t("Write a number in digits, within any limits above and with at most two decimals.") : t("Answer this question, or choose “Prefer not to say”.");
    Object.assign(this.#error, { hidden: isRight, textContent: isRight ? "" : words });
    if (isTyped(this.#inputs[0])) this.#inputs[0].setAttribute("aria-invalid", !isRight);
    return isRight;
  }

  focus() {
    this.#inputs[0].focus({ preventScroll: true });
    this.node.scrollIntoView();
  }

  get #controls() {
    return [...this.#inputs, this.#decline];
  }

  #changed(input) {
    for (const other of input === this.#decline ? this.#inputs : [this.#decline]) set(other, "");
    if (!this.#error.hidden) this.check();
  }
}

const isTyped = (input) => input.type.startsWith("text");
const set = (input, state) => Object.assign(input, isTyped(input) ? { value: state } : { checked: Boolean(state) });

function optionsOf({ kind, choices, low, high }) {
  if (kind !== "scale") return choices;
  const last = high - low;
  const labelAt = (at) => (choices.length > 2 ? choices[at] : { 0: choices[0], [last]: choices[1] }[at]);
  return Array.from({ length: last + 1 }, (_, at) => [`${low + at}`, labelAt(at)].filter(Boolean).join(" – "));
}

function hintOf({ kind, low, high }) {
  if (kind === "several") return t("Choose all that apply.");
  if (kind === "text") return t("Do not write anything that identifies you or someone else.");
  if (kind !== "number") return "";
  return [low !== null && t("At least {low}.", { low: String(low) }), high !== null && t("At most {high}.", { high: String(high) })].filter(Boolean).join(" ");
}

/** Takes a decimal comma and Arabic digits. "1,000" is no number, since it could be a thousand or one. */
function numberIn(typed) {
  const digits = typed.normalize("NFKC").trim().replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16);
  const plain = digits.replace(/[,٫]/, ".").replace("−", "-");
  return /^-?(\d+|\d*\.\d{1,2})$/.test(plain) ? Number(plain) : NaN;
}
