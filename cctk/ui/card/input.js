// Telling what the annotator meant from a held key or a double click.

import { dialog } from "./dom.js";

const DOUBLE_CLICK_MS = 500;
const DOUBLE_TAP_MS = 250;
/** The question mark, and the digits that an Arabic or Persian number pad may type. */
const ARABIC_KEYS = new Map([["؟", "?"], ...[..."٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹"].map((digit, at) => [digit, String(at % 10)])]);

/** `actionFor(key, isShifted)` gives what a key does now, if anything. Held, it does so once unless it `repeats`. */
export function listenToKeys(actionFor) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // A held Enter would press the focused button again and again.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (dialog.open || event.defaultPrevented) return;
    if (event.key === " " && event.target.matches("button, summary")) return; // Reached with Tab.
    // Other keyboards put other characters on the same keys: é on AZERTY's 2, σ on the Greek S.
    const place = /^(?:Digit|Key)(.)$/.exec(event.code)?.[1].toLowerCase();
    const typed = ARABIC_KEYS.get(event.key) ?? event.key.toLowerCase();
    const action = actionFor(typed, event.shiftKey) ?? (/^[a-z0-9]$/.test(typed) ? null : actionFor(place));
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || action.repeats) action();
  });
}

let lastClickAt = -Infinity;
let previousClickAt = -Infinity;

document.addEventListener(
  "click",
  (event) => ([previousClickAt, lastClickAt] = [lastClickAt, event.timeStamp]),
  { capture: true },
);

/** A click handler that ignores the second half of a double click or tap. */
export function onSingleClick(action) {
  return (event) => {
    const limit = event.detail > 1 ? DOUBLE_CLICK_MS : event.pointerType === "touch" ? DOUBLE_TAP_MS : 0;
    if (event.timeStamp - previousClickAt >= limit) action();
  };
}
