// The screens before and after the comments.

import { button, el, keyHint, row, showSheet, written } from "./dom.js";
import { signOutButton } from "./leaving.js";
import { lacks, t, tParts, tn } from "./words.js";

const SETBACKS = {
  superseded: t("You had answered a comment in another tab or on another device. The first answer stands, and you can change it under Recent."),
  refused: t("An answer was not accepted: its comment can no longer be rated, or you have rated as many as one person may."),
};

export const setbackWords = (setbacks) => [...setbacks].map((name) => SETBACKS[name]).join(" ");

export const offlineWords = (outbox) =>
  outbox.isKept
    ? t("The server cannot be reached. This browser keeps your answers until it is back.")
    : t("The server cannot be reached. Keep this page open, or your latest answers are lost.");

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
  const time = terms.minutes < 120 ? tn("{n} minute", "{n} minutes", terms.minutes) : tn("{n} hour", "{n} hours", Math.round(terms.minutes / 60));
  const workload = [
    tn("Up to {n} comment, about {time} in all.", "Up to {n} comments, about {time} in all.", terms.goal, { time }),
    t("You can stop at any time, and your work is kept."),
  ].join(" ");
  const nodes = [
    el("p", {}, isAgain ? t("The consent text or the guidelines have changed. Please read them again.") : workload),
    el("div", { class: "warning" }, el("strong", {}, t("Content warning")), written(terms.warning)),
    el("h2", {}, t("Consent")),
    documentOf(terms, "consent"),
  ];
  return ask(t("Rate comments for a study"), nodes, [t("I agree"), true], [t("I do not agree"), false]);
}

export function askIfSomeoneElse() {
  const warning = t("If that was you, do not start again: you would count as two people, and get the same comments.");
  const advice = t("Go on with your own link, or the one that you were shown when you signed out. If you have neither, ask the person who invited you.");
  const nodes = [el("p", { class: "warning" }, warning), el("p", {}, advice)];
  return ask(t("Someone has already taken part in this browser"), nodes, [t("I am someone else")]);
}

export const askToResume = () =>
  ask(t("Welcome back"), [el("p", {}, t("Go on from where you stopped."))], [t("Continue")]);

export const askToBegin = (terms, comfort, hand) => ask(t("How to rate"), guidance(terms, comfort, hand), [t("Start")]);

export function guidance(terms, comfort, hand) {
  const defined = ({ key, name, label, definition }) => [
    el("dt", {}, keyHint(key.toUpperCase()), el("bdi", {}, label ?? name)),
    el("dd", {}, el("bdi", {}, definition)),
  ];
  const features = [
    el("h2", {}, t("Features")),
    el("p", {}, t("Before you rate, press the letter of each feature that the comment has. Press it again to take it off.")),
    el("dl", {}, terms.features.flatMap(defined)),
  ];
  const onchange = (event) => comfort.setBlur(event.target.checked);
  return [
    el("p", { dir: "auto" }, terms.question),
    el("dl", {}, terms.codes.flatMap(defined)),
    ...(terms.features.length ? features : []),
    el("h2", {}, t("Guidelines")),
    documentOf(terms, "guidelines"),
    el("h2", {}, t("Keys")),
    el("p", {}, t("Press a number or tap a button to rate and move on.")),
    el("dl", { class: "keys" }, keys(hand.fold).flatMap(([key, does]) => [el("dt", {}, el("kbd", {}, key)), el("dd", {}, does)])),
    el("label", {}, el("input", { type: "checkbox", checked: comfort.blurs, onchange }), t("Blur each comment until I reveal it")),
  ];
}

const keys = (fold) => [
  [t("Space"), t("Reads on where a text shows “More”")],
  ...(fold ? [[fold.key.toUpperCase(), t("Opens and closes folded comments")]] : []),
  ["U", t("Undoes your last answer")],
  ["S", t("Skips")],
  ["N", t("Adds a note")],
  ["R", t("Lists your recent answers, to change one")],
  [t("Esc"), t("Leaves that answer as it was")],
  ["G", t("Shows this again")],
];

/** `actions` are more buttons. */
export function showEnding({ heading, message, code, return_url, setback }, annotator, ...actions) {
  const nodes = [
    el("p", {}, message),
    setback && el("p", { class: "warning" }, setback),
    code && el("p", {}, tParts("Your completion code is {code}.", { code: el("strong", { dir: "ltr" }, code) })),
    row(
      return_url && el("a", { class: "button primary", href: return_url }, t("Return to Prolific")),
      ...actions,
      signOutButton(),
    ),
    annotator && el("p", { class: "faint" }, tParts("Your pseudonym is {name}. Quote it if you ask for your work to be erased.", { name: el("bdi", {}, annotator) })),
  ];
  showSheet(heading, nodes, { "data-testid": "done" });
}

export function showWaiting(heading, message, warning, ...actions) {
  const nodes = [el("p", {}, message), warning && el("p", { class: "warning" }, warning), row(...actions)];
  showSheet(heading, nodes, { "data-testid": "waiting" });
}

/** A screen that the server words. The second half of a double click on a code does not leave it. */
export function showInterlude({ heading, message, button: label }, warning, proceed, ...actions) {
  const start = button(label, (event) => event.detail > 1 || proceed(), { class: "primary", "data-testid": "start" });
  const nodes = [el("p", {}, message), warning && el("p", { class: "warning" }, warning), row(start, ...actions)];
  showSheet(heading, nodes, { "data-testid": "interlude" });
}

export function showStopping(isOffline, outbox, back) {
  if (!isOffline) return showSheet(t("Saving your work"), [el("p", {}, t("One moment.")), row(back)]);
  const later = outbox.isKept
    ? t("Leave this page open, or open it again later in this browser, and they will be sent.")
    : t("Leave this page open, and they will be sent.");
  const message = outbox.size
    ? `${t("Answers not yet saved: {n}.", { n: outbox.size })} ${later}`
    : t("All your answers are saved. This page keeps trying, and you can close it.");
  showSheet(t("The server cannot be reached"), [el("p", {}, message), row(back)]);
}

/** `message` is in English, as the server's refusals are. */
export function showProblem(message, unsaved = 0) {
  const again = button(t("Try again"), () => location.reload(), { class: "primary" });
  const lost = unsaved > 0 && el("p", { class: "warning" }, t("Answers that were not saved: {n}.", { n: unsaved }));
  const advice = t("Something went wrong. Try again, and if it goes on, send this detail to the person who invited you:");
  const said = lacks(message) ? [el("p", {}, advice), el("p", { lang: "en", dir: "ltr" }, message)] : [el("p", {}, t(message))];
  showSheet(t("You cannot go on"), [...said, lost, row(again, signOutButton())]);
}
