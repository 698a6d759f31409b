// What the keys and buttons do, and which screen follows.

import * as dialogs from "./dialogs.js";
import { button, dialog } from "./dom.js";
import { listenToKeys } from "./input.js";
import * as screens from "./screens.js";
import { View } from "./view.js";
import { t } from "./words.js";

export class Rating {
  #session;
  #terms;
  #comfort;
  #view;
  #tools;
  #shown = null;
  #shownAt = 0;
  #revealed = null;
  /** A qualification item that stays on screen until its feedback has been read. */
  #underReview = null;
  /** What the screen says, while it is not the rating screen. */
  #sheet = null;

  constructor(session, terms, comfort) {
    [this.#session, this.#terms, this.#comfort] = [session, terms, comfort];
    const { hand } = session;
    const isOrdinary = () => Boolean(this.#item) && !this.#item.qualifying;
    const canUndo = () => !this.#item?.qualifying && !hand.isRevisiting && hand.recent.length > 0;
    const tools = [
      { label: t("Undo"), key: "u", isOn: canUndo, isHidden: () => hand.isRevisiting, action: () => session.undo() },
      { label: t("Cancel"), key: "escape", isOn: () => hand.isRevisiting, isHidden: () => !hand.isRevisiting, action: () => session.cancel() },
      { label: t("Skip"), key: "s", isOn: isOrdinary, action: () => this.#skip() },
      { label: t("Note"), key: "n", isOn: isOrdinary, action: () => this.#note() },
      { label: t("Recent"), key: "r", isOn: () => true, action: () => this.#showRecent() },
      { label: t("Guidelines"), key: "g", isOn: () => true, action: () => dialogs.showGuidelines(terms, comfort, hand) },
    ];
    this.#tools = tools.map((tool) => ({ ...tool, run: () => this.#use(tool) }));
    this.#view = new View(terms, {
      rate: (code) => this.#rate(code),
      mark: (name) => this.#mark(name),
      reveal: () => this.#reveal(),
      stop: () => this.#setStopping(true),
      dismiss: () => this.#dismissSetbacks(),
      tools: this.#tools,
    });
  }

  start() {
    this.#session.onChange = () => this.#draw();
    listenToKeys((key, isShifted) => this.#actionFor(key, isShifted));
    dialog.addEventListener("close", () => {
      if (this.#underReview?.isExplained) this.#underReview = null;
      this.#draw();
    });
    this.#draw();
  }

  /** The comment on screen. Someone who has stopped sees none but those that they reopen. */
  get #item() {
    const { hand, isStopping } = this.#session;
    return this.#underReview ?? (isStopping && !hand.isRevisiting ? null : hand.current);
  }

  get #isBlurred() {
    return this.#comfort.blurs && Boolean(this.#item) && this.#revealed !== this.#item;
  }

  #use(tool) {
    if (tool.isOn()) tool.action();
    this.#draw();
  }

  #actionFor(key, isShifted) {
    if (!this.#view.isShown) return null; // On the other screens no key does anything.
    if (key === " " && this.#isBlurred) return () => this.#reveal();
    const chosen = this.#terms.codes.find((code) => code.key === key);
    if (chosen) return () => this.#rate(chosen.code);
    const feature = this.#terms.features.find((each) => each.key === key);
    if (feature) return () => this.#mark(feature.name);
    return this.#tools.find((tool) => tool.key === (key === "?" ? "g" : key))?.run ?? this.#view.actionFor(key, isShifted);
  }

  #rate(code) {
    const item = this.#item;
    if (!item || this.#underReview) return;
    if (this.#isBlurred) return this.#reveal(); // Nobody rates what they have not seen.
    if (item.qualifying) this.#underReview = item;
    this.#answer({ state: "rated", code, ...this.#session.marksOf(item) });
  }

  #mark(name) {
    const item = this.#item;
    if (!item || this.#underReview) return;
    if (this.#isBlurred) return this.#reveal();
    const features = new Set(this.#session.marksOf(item).features);
    if (!features.delete(name)) features.add(name);
    this.#session.mark({ features: [...features] });
    this.#draw();
    this.#view.bringIntoView(name);
  }

  #note() {
    const item = this.#item;
    const keep = (note) => item === this.#item && this.#session.mark({ note: note.trim() });
    dialogs.askNote(this.#session.marksOf(item).note, keep);
  }

  #skip() {
    const item = this.#item;
    const skip = (note) => item === this.#item && this.#answer({ state: "skipped", note: note.trim() });
    dialogs.askSkipNote(this.#session.marksOf(item).note, skip);
  }

  #answer(fields) {
    this.#session.answer({ ...fields, seconds: Math.round(performance.now() - this.#shownAt) / 1000 });
    this.#draw();
    if (this.#comfort.isBreakDue() && !this.#underReview) {
      dialogs.suggestBreak(this.#terms.break_minutes, () => this.#setStopping(true));
    }
  }

  #reveal() {
    this.#revealed = this.#item;
    this.#draw();
  }

  #showRecent() {
    dialogs.showRecent(this.#session, this.#terms, this.#comfort.blurs, (item) => {
      this.#session.hand.revisit(item);
      this.#dismissSetbacks();
    });
  }

  #dismissSetbacks() {
    this.#session.setbacks.clear();
    this.#draw();
  }

  #setStopping(isStopping) {
    this.#underReview = null;
    this.#session.setStopping(isStopping);
    this.#draw();
  }

  #draw() {
    const { refusal, reply, outbox, isSettled, isStopping, isOffline, questionnaire } = this.#session;
    if (refusal) return this.#drawSheet(refusal, () => screens.showProblem(refusal, outbox.size));
    this.#explain();
    const item = this.#item;
    if (item !== this.#shown) [this.#shown, this.#shownAt] = [item, performance.now()];
    if (!item) {
      // The completion code does not wait for a server that is away.
      if (questionnaire.isUnsent && reply.ending && !reply.waiting && !outbox.size) return isOffline && this.#drawEnding();
      if (isStopping && !isSettled) return this.#drawStopping();
      if (isSettled && reply.terms_changed) return location.reload();
      if (reply.interlude && !outbox.size) return this.#drawInterlude();
      if (reply.waiting && !outbox.size) return this.#drawWaiting();
      if (isSettled && reply.ending) return this.#drawEnding();
    }
    this.#sheet = null;
    this.#view.draw(this.#session, item, this.#isBlurred);
  }

  /** Drawing the same screen again would take the focus, and close a dialog. */
  #drawSheet(says, show) {
    if (this.#sheet === JSON.stringify(says)) return;
    this.#sheet = JSON.stringify(says);
    show();
  }

  #drawStopping() {
    const { isOffline, outbox } = this.#session;
    const back = button(t("Go on rating"), () => this.#setStopping(false));
    this.#drawSheet([isOffline, outbox.size], () => screens.showStopping(isOffline, outbox, back));
  }

  #drawInterlude() {
    const { reply, isOffline, outbox, setbacks } = this.#session;
    const warning = isOffline ? screens.offlineWords(outbox) : screens.setbackWords(setbacks);
    const stop = button(t("Stop"), () => this.#setStopping(true));
    this.#drawSheet([reply.interlude, warning], () => screens.showInterlude(reply.interlude, warning, () => this.#session.proceed(), stop));
  }

  #drawWaiting() {
    const { reply, isOffline, setbacks } = this.#session;
    const { heading, message, retry_seconds } = reply.waiting;
    const warning = isOffline ? t("The server cannot be reached. This page keeps trying.") : screens.setbackWords(setbacks);
    const stop = button(t("Stop"), () => this.#setStopping(true));
    this.#drawSheet([message, warning], () => screens.showWaiting(heading, message, warning, stop, this.#recentButton()));
    this.#session.syncLater(retry_seconds);
  }

  #drawEnding() {
    const { reply, annotator, isStopping, setbacks, questionnaire } = this.#session;
    const due = questionnaire.due(reply, "after");
    if (due.length) return this.#drawSheet(due, () => questionnaire.ask(due, Boolean(reply.ending.code)).then(() => this.#sendQuestionnaire()));
    const unsent = t("The server cannot be reached. Your ratings are saved, but your answers to the questions are not yet. Keep this page open until this message goes.");
    const ending = { ...reply.ending, setback: questionnaire.isUnsent ? unsent : screens.setbackWords(setbacks) };
    const canGoOn = ending.can_go_on ?? isStopping;
    const goOn = canGoOn && button(isStopping ? t("Go on rating") : t("Look for more"), () => this.#setStopping(false));
    this.#drawSheet(ending, () => screens.showEnding(ending, ending.way && annotator, goOn, this.#recentButton()));
  }

  #sendQuestionnaire() {
    this.#sheet = null;
    this.#session.sync();
  }

  #recentButton() {
    return this.#session.hand.recent.length > 0 && button(t("Recent ratings"), () => this.#showRecent());
  }

  #explain() {
    const item = this.#underReview;
    if (!item || item.isExplained || this.#session.outbox.holds(item)) return;
    const feedback = this.#session.feedback.get(item.id);
    item.isExplained = true;
    if (feedback) dialogs.showFeedback(this.#terms, feedback);
    else this.#underReview = null;
  }
}
