// The comments that this tab holds, and what was answered. It runs ahead of the server.

const RECENT = 10;

export class Hand {
  /** On screen. Only the annotator moves it on, so that a key lands on what they were reading. */
  current = null;
  /** Answered, the oldest first. */
  recent = [];
  #waiting = [];
  #known = new Map();

  get unanswered() {
    return [this.current, ...this.#waiting].filter((item) => item?.state === "unanswered");
  }

  /** Whether the item on screen has an answer already. */
  get isRevisiting() {
    return Boolean(this.current) && this.current.state !== "unanswered";
  }

  /** A folded block of any item so far. */
  get fold() {
    return [...this.#known.values()].flatMap((item) => item.blocks).find((block) => block.folded);
  }

  /**
   * Take the server's lists, except where an answer from here is still on its way. When none is,
   * `isFinal` takes all of it: the server may have refused an answer, or gone back to a backup.
   * An item that was undone stays until it is answered again, or its answer would go unseen.
   */
  update(items, recent, isFinal) {
    const merged = (list) => list.map((sent) => this.#merge(sent, isFinal)).filter(Boolean);
    if (recent) this.recent = merged(recent).filter((item) => item.state !== "unanswered");
    const listed = new Set([...this.#waiting.filter((item) => item.undone), ...merged(items)]);
    this.#waiting = [...listed].filter((item) => item.state === "unanswered" && item !== this.current);
    if (!this.current) this.moveOn();
  }

  /** Answer the current item and move on. Returns what to tell the server. */
  answer(fields) {
    const item = this.current;
    this.recent = [...this.recent.filter((other) => other !== item), item];
    this.moveOn();
    return this.revise(item, fields);
  }

  /** Bring the last answered item back, unanswered. Returns what to tell the server. */
  undo() {
    const item = this.recent.pop();
    this.revisit(item);
    return this.revise(item, { state: "unanswered" });
  }

  /** Returns what to tell the server. */
  revise(item, fields) {
    const answer = { item: item.id, seal: item.seal, revision: item.revision, ...fields };
    const { state, code, features, note } = fields;
    Object.assign(item, { revision: item.revision + 1, state, code, features, note, undone: state === "unanswered" });
    return answer;
  }

  revisit(item) {
    if (this.current?.state === "unanswered") this.#waiting.unshift(this.current);
    this.current = item;
  }

  moveOn() {
    this.current = this.#waiting.shift() ?? null;
  }

  /** The server did not store an answer to this item, so nothing may be built on that answer. */
  disown(id) {
    this.recent = this.recent.filter((item) => item.id !== id);
    if (this.#known.has(id)) this.#known.get(id).undone = false;
  }

  trim(isUnsaved) {
    const old = this.recent.length - RECENT;
    this.recent = this.recent.filter((item, at) => at >= old || isUnsaved(item));
  }

  /** Let go of the unanswered items, but for those that pass the test. */
  keepOnly(isKept) {
    this.#waiting = this.unanswered.filter(isKept);
    if (!this.isRevisiting) this.moveOn();
  }

  /** Nothing that was held or answered can be changed any more. */
  clear() {
    [this.current, this.recent, this.#waiting] = [null, [], []];
  }

  /** Null where the number now stands for another text, which the next reply will bring. */
  #merge(sent, isFinal) {
    if (this.#known.get(sent.id)?.seal !== sent.seal) this.#known.delete(sent.id);
    const item = this.#known.get(sent.id) ?? sent;
    if (!item.blocks) return null;
    if (isFinal || sent.revision >= item.revision) Object.assign(item, sent);
    this.#known.set(item.id, item);
    return item;
  }
}
