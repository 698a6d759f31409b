// Building the page. Strings only ever become text nodes, so markup in them shows as typed.

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Text that someone wrote, in its own direction of writing. */
export const written = (text, attributes = {}) =>
  el("div", { class: "text", dir: "auto", ...attributes }, text);

export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, label);

export const row = (...buttons) => el("div", { class: "row" }, ...buttons);

export const keyHint = (key) => key && el("kbd", { "aria-hidden": "true" }, key);

/** Replace the screen, and start a screen reader at its heading. */
export function showScreen(...nodes) {
  dialog.close();
  document.getElementById("screen").replaceChildren(...nodes);
  scrollTo(0, 0);
  document.querySelector("main [tabindex='-1']")?.focus({ preventScroll: true });
}

export function showSheet(heading, nodes, attributes = {}) {
  const head = el("h1", { tabindex: "-1" }, heading);
  showScreen(el("section", { class: "sheet", ...attributes }, head, nodes));
}

export const dialog = document.getElementById("dialog");

export function showDialog(heading, ...nodes) {
  const head = el("h1", { id: "dialog-heading", tabindex: "-1" }, heading);
  dialog.replaceChildren(el("div", {}, head, ...nodes));
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector("[autofocus]") ?? head).focus();
}
