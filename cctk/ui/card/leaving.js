// Signing out.

import { button, dialog, el, row, showDialog, showSheet } from "./dom.js";
import { onSingleClick } from "./input.js";
import { post } from "./server.js";
import { t } from "./words.js";

export const signOutButton = () => button(t("Sign out"), onSingleClick(signOut), { class: "quiet" });

async function signOut() {
  try {
    const { address, links } = await post("sign-out", { study: document.body.dataset.study });
    if (links?.length) showWayBack(links, address);
    else location.assign(address);
  } catch {
    const back = button(t("Back"), () => dialog.close(), { class: "primary" });
    showDialog(t("You are still signed in"), el("p", {}, t("The server cannot be reached. Try again in a moment.")), row(back));
  }
}

/** For someone who came by a link that is the same for everyone. */
function showWayBack(links, address) {
  const urls = links.map((link) => new URL(link, location.href).href);
  showSheet(t("You are signed out"), [
    el("p", { class: "warning" }, t("The link that you came by would now count you as a new person.")),
    el("p", {}, t("To go on later as yourself, copy this one. It is yours alone, and it is not shown again.")),
    ...urls.map((url) => el("p", {}, el("a", { class: "text", dir: "ltr", href: url, "data-testid": "way-back" }, url))),
    row(button(t("Done"), () => location.replace(address), { class: "primary" })),
  ]);
}
