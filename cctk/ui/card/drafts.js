// The features and note of a comment that has no rating yet. They are sent with its rating, and
// wait in localStorage until then, so that a reload keeps them.

import { inStorage } from "./outbox.js";

export class Drafts {
  #prefix;
  #known = new Map();

  constructor(annotator) {
    this.#prefix = `cctk:draft:${annotator}:`;
  }

  /** `{ features, note }`, or null where nothing is marked. */
  get(item) {
    if (!this.#known.has(item)) this.#known.set(item, inStorage((storage) => JSON.parse(storage.getItem(this.#key(item)))));
    return this.#known.get(item);
  }

  set(item, { features, note }) {
    if (!features.length && !note) return this.delete(item);
    this.#known.set(item, { features, note });
    // A preview's items have no seal, and it stores nothing.
    if ("seal" in item) inStorage((storage) => storage.setItem(this.#key(item), JSON.stringify({ features, note })));
  }

  delete(item) {
    if (this.get(item)) inStorage((storage) => storage.removeItem(this.#key(item)));
    this.#known.set(item, null);
  }

  #key(item) {
    return `${this.#prefix}${item.id}:${item.seal}`;
  }
}
