// The screens before and after the comments.

import { button, el, keyHint, row, showSheet, written } from "./dom.js";
import { signOutButton } from "./leaving.js";

const SETBACKS = {
  superseded: "You had answered a comment in another tab or on another device. The first answer stands, and you can change it under Recent.",
  refused: "An answer was not accepted: its comment can no longer be rated, or you have rated as many as one person may.",
};

export const count = (n, thing) => `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;

export const setbackWords = (setbacks) => [...setbacks].map((name) => SETBACKS[name]).join(" ");

export const offlineWords = (outbox) =>
  outbox.isKept
    ? "The server cannot be reached. This browser keeps your answers until it is back."
    : "The server cannot be reached. Keep this page open, or your latest answers are lost.";

/** The consent text or the guidelines. The server's HTML holds formatting only, with all text escaped. */
function documentOf(terms, kind) {
  if (!terms.formatted?.[kind]) return written(terms[kind]);
  return Object.assign(el("div", { class: "formatted", dir: "auto" }), { innerHTML: terms.formatted[kind] });
}

/** Shows a screen, and resolves to the value of the choice that is taken. The first leads on. */
function ask(heading, nodes, ...choices) {
  return new Promise((resolve) => {
    const choose = (value) => (event) => {
      if (event.detail > 1) return; // The second half of a double click on the screen before.
      for (const each of buttons) each.disabled = true;
      resolve(value);
    };
    const leading = { class: "primary", "data-testid": "start" };
    const buttons = choices.map(([label, value], at) => button(label, choose(value), at ? {} : leading));
    showSheet(heading, [...nodes, row(buttons, signOutButton())]);
  });
}

export function askConsent(terms, isAgain) {
  const time = terms.minutes < 120 ? count(terms.minutes, "minute") : count(Math.round(terms.minutes / 60), "hour");
  const workload = `Up to ${count(terms.goal, "comment")}, about ${time} in all. You can stop at any time, and your work is kept.`;
  const nodes = [
    el("p", {}, isAgain ? "The consent text or the guidelines have changed. Please read them again." : workload),
    el("div", { class: "warning" }, el("strong", {}, "Content warning"), written(terms.warning)),
    el("h2", {}, "Consent"),
    documentOf(terms, "consent"),
  ];
  return ask("Rate comments for a study", nodes, ["I agree", true], ["I do not agree", false]);
}

export function askIfSomeoneElse() {
  const warning = "If that was you, do not start again: you would count as two people, and get the same comments.";
  const advice = "Go on with your own link, or the one that you were shown when you signed out. If you have neither, ask the person who invited you.";
  const nodes = [el("p", { class: "warning" }, warning), el("p", {}, advice)];
  return ask("Someone has already taken part in this browser", nodes, ["I am someone else"]);
}

export const askToResume = () =>
  ask("Welcome back", [el("p", {}, "Go on from where you stopped.")], ["Continue"]);

export const askToBegin = (terms, comfort, hand) => ask("How to rate", guidance(terms, comfort, hand), ["Start"]);

export function guidance(terms, comfort, hand) {
  const defined = ({ key, name, label, definition }) => [
    el("dt", { dir: "auto" }, keyHint(key.toUpperCase()), label ?? name),
    el("dd", { dir: "auto" }, definition),
  ];
  const features = [
    el("h2", {}, "Features"),
    el("p", {}, "Before you rate, press the letter of each feature that the comment has. Press it again to take it off."),
    el("dl", {}, terms.features.flatMap(defined)),
  ];
  const onchange = (event) => comfort.setBlur(event.target.checked);
  return [
    el("p", { dir: "auto" }, terms.question),
    el("dl", {}, terms.codes.flatMap(defined)),
    ...(terms.features.length ? features : []),
    el("h2", {}, "Guidelines"),
    documentOf(terms, "guidelines"),
    el("h2", {}, "Keys"),
    el("p", {}, "Press a number or tap a button to rate and move on."),
    el("dl", { class: "keys" }, keys(hand.fold).flatMap(([key, does]) => [el("dt", {}, el("kbd", {}, key)), el("dd", {}, does)])),
    el("label", {}, el("input", { type: "checkbox", checked: comfort.blurs, onchange }), "Blur each comment until I reveal it"),
  ];
}

const keys = (fold) => [
  ["Space", "Reads on where a text shows “More”"],
  ...(fold ? [[fold.key.toUpperCase(), "Opens and closes folded comments"]] : []),
  ["U", "Undoes your last answer"],
  ["S", "Skips"],
  ["N", "Adds a note"],
  ["R", "Lists your recent answers, to change one"],
  ["Esc", "Leaves that answer as it was"],
  ["G", "Shows this again"],
];

/** `actions` are more buttons. */
export function showEnding({ heading, message, code, return_url, setback }, annotator, ...actions) {
  const nodes = [
    el("p", {}, message),
    setback && el("p", { class: "warning" }, setback),
    code && el("p", {}, "Your completion code is ", el("strong", {}, code), "."),
    row(
      return_url && el("a", { class: "button primary", href: return_url }, "Return to Prolific"),
      ...actions,
      signOutButton(),
    ),
    annotator && el("p", { class: "faint" }, `Your pseudonym is ${annotator}. Quote it if you ask for your work to be erased.`),
  ];
  showSheet(heading, nodes, { "data-testid": "done" });
}

export function showWaiting(heading, message, warning, ...actions) {
  const nodes = [el("p", {}, message), warning && el("p", { class: "warning" }, warning), row(...actions)];
  showSheet(heading, nodes, { "data-testid": "waiting" });
}

export function showStopping(isOffline, outbox, back) {
  if (!isOffline) return showSheet("Saving your work", [el("p", {}, "One moment."), row(back)]);
  const later = outbox.isKept ? "Leave this page open, or open it again later in this browser" : "Leave this page open";
  const message = outbox.size
    ? `Answers not yet saved: ${outbox.size}. ${later}, and they will be sent.`
    : "All your answers are saved. This page keeps trying, and you can close it.";
  showSheet("The server cannot be reached", [el("p", {}, message), row(back)]);
}

export function showProblem(message, unsaved = 0) {
  const again = button("Try again", () => location.reload(), { class: "primary" });
  const lost = unsaved > 0 && el("p", { class: "warning" }, `Answers that were not saved: ${unsaved}.`);
  showSheet("You cannot go on", [el("p", {}, message), lost, row(again, signOutButton())]);
}
