// Keeps a hand and its outbox in step with the server, one request at a time.

import { Drafts } from "./drafts.js";
import { Hand } from "./hand.js";
import { Outbox } from "./outbox.js";
import { Questionnaire } from "./questionnaire.js";
import { Refusal, post } from "./server.js";

const BATCH = 50;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

export class Session {
  hand = new Hand();
  /** The server's latest reply, or null before its first. */
  reply = null;
  /** Why the server no longer knows this annotator. */
  refusal = null;
  isOffline = false;
  isStopping = false;
  feedback = new Map();
  /** The server's verdicts other than "saved", until the annotator has dismissed them. */
  setbacks = new Set();
  rated = 0;
  onChange = () => {};
  #drafts;
  /** The reopened item's features and note before they were changed, for Cancel. */
  #original = null;
  #isSending = false;
  #isDue = false;
  #wantsRecent = true;
  #hasProceeded = false;
  #timer = null;

  constructor(annotator) {
    this.annotator = annotator;
    this.outbox = new Outbox(annotator);
    this.questionnaire = new Questionnaire(annotator);
    this.#drafts = new Drafts(annotator);
  }

  /** Nothing is on its way, so `reply` is the last word. */
  get isSettled() {
    return !this.#isSending && !this.outbox.size;
  }

  get cap() {
    return this.reply?.cap || Infinity;
  }

  /** The features and the note that are shown with an item. */
  marksOf(item) {
    const draft = this.#drafts.get(item);
    const features = item.state === "rated" ? item.features : draft?.features;
    const note = item.state === "unanswered" ? draft?.note : item.note;
    return { features: features ?? [], note: note ?? "" };
  }

  /** Whether some of those are not stored until it is rated. */
  hasDraft(item) {
    return item.state !== "rated" && Boolean(this.#drafts.get(item));
  }

  /** Change the current item's features or note. Where it has an answer, that is stored at once. */
  mark(change) {
    const item = this.hand.current;
    const marks = this.marksOf(item);
    if (item.state === "unanswered") return this.#drafts.set(item, { ...marks, ...change });
    if (item.state === "skipped" && change.features) return this.#drafts.set(item, change); // A skip stores no features.
    if (this.#original?.item !== item) this.#original = { item, marks };
    this.#amend(item, { ...marks, ...change });
  }

  /** Leave a reopened item as it was. */
  cancel() {
    const item = this.hand.current;
    if (this.#original?.item === item) this.#amend(item, this.#original.marks);
    this.#drafts.delete(item);
    this.#original = null;
    this.hand.moveOn();
  }

  answer(fields) {
    const item = this.hand.current;
    const wasSkipped = item.state === "skipped";
    if (!item.qualifying) this.rated += (fields.state === "rated") - (item.state === "rated");
    const answer = this.hand.answer(fields);
    if (item.qualifying) this.hand.recent.pop();
    if (wasSkipped) this.hand.keepOnly((_, at) => this.rated + at < this.cap);
    this.#send(answer);
    this.#drafts.delete(item);
    this.#original = null;
  }

  undo() {
    const item = this.hand.recent.at(-1);
    this.rated -= item.state === "rated";
    this.#drafts.set(item, this.marksOf(item));
    this.#send(this.hand.undo());
  }

  /** The hand is kept until the server has heard, so that there is a way back without it. */
  setStopping(isStopping) {
    this.isStopping = isStopping;
    this.#original = null;
    if (this.hand.isRevisiting) this.hand.moveOn();
    this.sync();
  }

  /** The person has read the server's interlude. */
  proceed() {
    this.#hasProceeded = true;
    this.sync();
  }

  /** Ask again after about this long. The spread keeps a crowd from asking all at once. */
  syncLater(seconds) {
    this.#timer ??= setTimeout(() => this.sync(), 1000 * seconds * (0.75 + Math.random() / 2));
  }

  /** Send until the outbox is empty, however long the server is away. */
  async sync() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#isDue = true;
    if (this.#isSending) return;
    this.#isSending = true;
    let wait = FIRST_RETRY_MS;
    while (!this.refusal && (this.#isDue || this.outbox.size)) {
      this.#isDue = false;
      try {
        await this.#exchange();
        this.isOffline = false;
        wait = FIRST_RETRY_MS;
      } catch (error) {
        if (error instanceof Refusal) this.refusal = error.message;
        this.isOffline = this.#isDue = true;
      }
      if (this.#isDue || this.outbox.size) this.onChange();
      if (this.isOffline) {
        await new Promise((resolve) => setTimeout(resolve, wait * (0.5 + Math.random())));
        wait = Math.min(2 * wait, LAST_RETRY_MS);
      }
    }
    this.#isSending = false;
    this.onChange();
  }

  #amend(item, { features, note }) {
    const fields = item.state === "rated" ? { code: item.code, features, note } : { note };
    this.#send(this.hand.revise(item, { state: item.state, ...fields }));
  }

  #send(answer) {
    this.outbox.add(answer);
    this.sync();
  }

  async #exchange() {
    const [answers, stop] = [this.outbox.oldest(BATCH), this.isStopping];
    const has = this.hand.unanswered.map((item) => item.id);
    const questionnaire = this.questionnaire.unsent;
    const reply = await post("exchange", { annotator: this.annotator, answers, has, recent: this.#wantsRecent, stop, proceed: this.#hasProceeded, questionnaire });
    // A proxy or a hotel's sign-in page can say 200 too.
    if (reply.results?.length !== answers.length) throw new Error("No acknowledgement");
    this.reply = reply;
    this.questionnaire.acknowledge(questionnaire);
    for (const feedback of reply.feedback ?? []) this.feedback.set(feedback.item, feedback);
    const areAllSaved = this.#acknowledge(answers, reply.results);
    const isCaughtUp = !this.outbox.size;
    this.#wantsRecent = !areAllSaved || (this.#wantsRecent && !isCaughtUp);
    this.#isDue ||= this.#wantsRecent;
    if (isCaughtUp) this.rated = reply.rated ?? this.rated;
    // Answers left by an earlier visit go first, or their comments would be shown again.
    if (!isCaughtUp && !this.hand.recent.length && !this.hand.current) return;
    if (stop && this.isStopping) this.hand.keepOnly(() => false);
    else if (!stop && isCaughtUp && !reply.items.length) this.hand.keepOnly((item) => item.undone);
    const items = stop === this.isStopping ? reply.items : this.hand.unanswered; // They changed their mind meanwhile.
    this.hand.update(items, isCaughtUp && reply.recent, isCaughtUp && !reply.forgets);
    this.hand.trim((item) => this.outbox.holds(item));
    if (reply.interlude && isCaughtUp) this.hand.clear();
  }

  /** An answer that was not stored takes with it the corrections that are queued behind it. */
  #acknowledge(answers, results) {
    this.outbox.dropOldest(answers.length);
    for (const [at, { item }] of answers.entries()) {
      if (results[at] === "saved") continue;
      this.setbacks.add(results[at]);
      this.outbox.dropAnswersTo(item);
      this.hand.disown(item);
      if (this.#original?.item.id === item) this.#original = null;
    }
    if (!this.outbox.size) this.outbox.load();
    return results.every((result) => result === "saved");
  }
}
