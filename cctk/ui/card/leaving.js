// Signing out.

import { button, dialog, el, row, showDialog, showSheet } from "./dom.js";
import { onSingleClick } from "./input.js";
import { post } from "./server.js";

export const signOutButton = () => button("Sign out", onSingleClick(signOut), { class: "quiet" });

async function signOut() {
  try {
    const { address, links } = await post("sign-out", {});
    if (links?.length) showWayBack(links, address);
    else location.assign(address);
  } catch {
    const back = button("Back", () => dialog.close(), { class: "primary" });
    showDialog("You are still signed in", el("p", {}, "The server cannot be reached. Try again in a moment."), row(back));
  }
}

/** For someone who came by a link that is the same for everyone. */
function showWayBack(links, address) {
  const urls = links.map((link) => new URL(link, location.href).href);
  showSheet("You are signed out", [
    el("p", { class: "warning" }, "The link that you came by would now count you as a new person."),
    el("p", {}, "To go on later as yourself, copy this one. It is yours alone, and it is not shown again."),
    ...urls.map((url) => el("p", {}, el("a", { class: "text", href: url, "data-testid": "way-back" }, url))),
    row(button("Done", () => location.replace(address), { class: "primary" })),
  ]);
}
