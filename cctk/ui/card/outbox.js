// Answers that the server has not acknowledged. Each has a key of its own in localStorage, so
// they outlive the tab, and two tabs cannot overwrite each other's.

export class Outbox {
  #prefix;
  #entries;

  constructor(annotator) {
    this.#prefix = `cctk:answer:${annotator}:`;
    this.load();
  }

  get size() {
    return this.#entries.length;
  }

  /** Whether closing the tab would lose nothing. */
  get isKept() {
    return this.#entries.every((entry) => entry.isKept);
  }

  /** Take over what an earlier visit or another tab has left, in the order that it was given. */
  load() {
    this.#entries = (inStorage((storage) => Object.entries(storage)) ?? [])
      .filter(([key]) => key.startsWith(this.#prefix))
      .map(([key, stored]) => ({ key, isKept: true, ...JSON.parse(stored) }))
      .sort((a, b) => a.at - b.at || a.answer.revision - b.answer.revision);
  }

  add(answer) {
    const at = Math.max(Date.now(), (this.#entries.at(-1)?.at ?? 0) + 1); // The clock may be set back.
    const key = `${this.#prefix}${answer.item}:${answer.revision}:${Math.random()}`;
    const isKept = inStorage((storage) => {
      storage.setItem(key, JSON.stringify({ at, answer }));
      return true;
    });
    this.#entries.push({ key, isKept, at, answer });
  }

  oldest(count) {
    return this.#entries.slice(0, count).map((entry) => entry.answer);
  }

  dropOldest(count) {
    this.#drop(this.#entries.slice(0, count));
  }

  dropAnswersTo(id) {
    this.#drop(this.#entries.filter((entry) => entry.answer.item === id));
  }

  holds(item) {
    return this.#entries.some((entry) => entry.answer.item === item.id);
  }

  #drop(entries) {
    this.#entries = this.#entries.filter((entry) => !entries.includes(entry));
    for (const { key } of entries) inStorage((storage) => storage.removeItem(key));
  }
}

/** Storage may be full or switched off. The card then works from memory alone. */
export function inStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
