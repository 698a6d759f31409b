// What opens over a comment. While one is open, no key rates.

import { button, dialog, el, row, showDialog } from "./dom.js";
import { count, guidance } from "./screens.js";

const NOTE_LENGTH = 1000;

const close = (label, attributes) => button(label, () => dialog.close(), attributes);

function closing(action) {
  return () => {
    dialog.close();
    action();
  };
}

export function showGuidelines(terms, comfort, hand) {
  showDialog("How to rate", ...guidance(terms, comfort, hand), row(close("Back", { class: "primary" })));
}

export const askSkipNote = (text, skip) =>
  askText("Skip this comment", "A note for the researcher, if you like. Enter skips.", "Skip", text, skip);

export const askNote = (text, keep) =>
  askText("Add a note", "For the researcher. Enter keeps it, and it goes with your answer.", "Keep", text, keep);

function askText(heading, label, action, text, take) {
  const confirm = closing(() => take(note.value));
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    confirm();
  };
  const note = el("textarea", { rows: 2, maxlength: NOTE_LENGTH, dir: "auto", autofocus: true, onkeydown }, text);
  showDialog(heading, el("label", {}, label, note), row(button(action, confirm, { class: "primary" }), close("Cancel")));
}

export function showRecent({ hand, outbox, rated, cap }, terms, isBlurred, revisit) {
  const isPastCap = (item) => item.state === "skipped" && rated >= cap;
  const entry = (item) => {
    const answer = terms.codes.find(({ code }) => code === item.code)?.name ?? "skipped";
    const label = [
      el("span", { class: "excerpt", dir: "auto" }, item.blocks.at(-1).text.trimStart().slice(0, 120)),
      el("strong", {}, answer),
      outbox.holds(item) && el("span", { class: "faint" }, "not yet saved"),
    ];
    return button(label, closing(() => revisit(item)), { class: "recent", disabled: isPastCap(item) });
  };
  showDialog(
    "Recent ratings",
    el("p", {}, hand.recent.length ? "Choose one to change it. The latest is first." : "You have made none yet."),
    hand.recent.some(isPastCap) && el("p", { class: "faint" }, "You have rated as many as one person may, so skipped ones stay skipped."),
    el("div", { class: isBlurred && "blurred" }, hand.recent.map(entry).reverse()),
    row(close("Back", { class: "primary" })),
  );
}

export function suggestBreak(minutes, stop) {
  showDialog(
    "Time for a break?",
    el("p", {}, `You have been reading for ${count(minutes, "minute")}. Your work is kept while you are away.`),
    row(close("Go on", { class: "primary", autofocus: true }), button("Stop for now", closing(stop))),
  );
}

export function showFeedback(terms, { code, right_codes, explanation }) {
  const names = (codes) => terms.codes.filter((each) => codes.includes(each.code)).map((each) => each.name).join(" or ");
  showDialog(
    right_codes.includes(code) ? "That matches our answer" : "We rated this one differently",
    el("p", {}, `You chose ${names([code])}. Our answer is ${names(right_codes)}.`),
    el("p", { class: "text", dir: "auto" }, explanation),
    row(close("Next", { class: "primary", autofocus: true })),
  );
}
