// What opens over a comment. While one is open, no key rates.

import { button, dialog, el, row, showDialog } from "./dom.js";
import { guidance } from "./screens.js";
import { t, tn } from "./words.js";

const NOTE_LENGTH = 1000;

const close = (label, attributes) => button(label, () => dialog.close(), attributes);

function closing(action) {
  return () => {
    dialog.close();
    action();
  };
}

export function showGuidelines(terms, comfort, hand) {
  showDialog(t("How to rate"), ...guidance(terms, comfort, hand), row(close(t("Back"), { class: "primary" })));
}

export const askSkipNote = (text, skip) =>
  askText(t("Skip this comment"), t("A note for the researcher, if you like. Enter skips."), t("Skip"), text, skip);

export const askNote = (text, keep) =>
  askText(t("Add a note"), t("For the researcher. Enter keeps it, and it goes with your answer."), t("Keep"), text, keep);

function askText(heading, label, action, text, take) {
  const confirm = closing(() => take(note.value));
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    confirm();
  };
  const note = el("textarea", { rows: 2, maxlength: NOTE_LENGTH, dir: "auto", autofocus: true, onkeydown }, text);
  showDialog(heading, el("label", {}, label, note), row(button(action, confirm, { class: "primary" }), close(t("Cancel"))));
}

export function showRecent({ hand, outbox, rated, cap }, terms, isBlurred, revisit) {
  const isPastCap = (item) => item.state === "skipped" && rated >= cap;
  const entry = (item) => {
    const answer = terms.codes.find(({ code }) => code === item.code)?.name ?? t("skipped");
    const label = [
      el("span", { class: "excerpt", dir: "auto" }, item.blocks.at(-1).text.trimStart().slice(0, 120)),
      el("strong", {}, answer),
      outbox.holds(item) && el("span", { class: "faint" }, t("not yet saved")),
    ];
    return button(label, closing(() => revisit(item)), { class: "recent", disabled: isPastCap(item) });
  };
  showDialog(
    t("Recent ratings"),
    el("p", {}, hand.recent.length ? t("Choose one to change it. The latest is first.") : t("You have made none yet.")),
    hand.recent.some(isPastCap) && el("p", { class: "faint" }, t("You have rated as many as one person may, so skipped ones stay skipped.")),
    el("div", { class: isBlurred && "blurred" }, hand.recent.map(entry).reverse()),
    row(close(t("Back"), { class: "primary" })),
  );
}

export function suggestBreak(minutes, stop) {
  const read = tn("You have been reading for {n} minute.", "You have been reading for {n} minutes.", minutes);
  showDialog(
    t("Time for a break?"),
    el("p", {}, `${read} ${t("Your work is kept while you are away.")}`),
    row(close(t("Go on"), { class: "primary", autofocus: true }), button(t("Stop for now"), closing(stop))),
  );
}

export function showFeedback(terms, { code, right_codes, explanation }) {
  const names = (codes) => terms.codes.filter((each) => codes.includes(each.code)).map((each) => each.name).join(` ${t("or")} `);
  showDialog(
    right_codes.includes(code) ? t("That matches our answer") : t("We rated this one differently"),
    el("p", {}, t("You chose {yours}. Our answer is {ours}.", { yours: names([code]), ours: names(right_codes) })),
    el("p", { class: "text", dir: "auto" }, explanation),
    row(close(t("Next"), { class: "primary", autofocus: true })),
  );
}
