// The way from a link to the first comment.

import { Comfort } from "./comfort.js";
import { button } from "./dom.js";
import { inStorage } from "./outbox.js";
import { Rating } from "./rating.js";
import * as screens from "./screens.js";
import { Refusal, post } from "./server.js";
import { Session } from "./session.js";
import { t } from "./words.js";

const recalls = (key) => inStorage((storage) => storage.getItem(key));
const remember = (key) => inStorage((storage) => storage.setItem(key, "true"));

async function enter() {
  const arrival = { link: document.body.dataset.link, query: location.search };
  const { step, terms, ending, annotator } = await post("welcome", arrival);
  Object.assign(document.getElementById("notice"), { textContent: terms.notice, hidden: !terms.notice });
  if (step === "end") return screens.showEnding(ending, annotator, reloadButton(t("Try again")));

  // Answers left by an earlier visit are stored whatever the person says to changed terms.
  const known = annotator && new Session(annotator);
  if (known && (known.outbox.size || known.questionnaire.isUnsent)) await known.sync();

  const joinedKey = `cctk:joined:${terms.study_key}`;
  const isNameless = arrival.link && !annotator && !/[?&]PROLIFIC_PID=/i.test(arrival.query);
  if (step === "consent" && isNameless && recalls(joinedKey)) await screens.askIfSomeoneElse();
  if (step === "consent" && !(await screens.askConsent(terms, Boolean(annotator)))) {
    return screens.showEnding((await post("decline", arrival)).ending, annotator, reloadButton(t("Back")));
  }
  if (step === "resume") await screens.askToResume();
  const isIn = step === "work" && !arrival.link;
  const joined = isIn ? { annotator } : await post("join", { ...arrival, versions: terms.versions });
  // The link leaves the address bar, and a reload comes back to this study as this person.
  if (joined.address) history.replaceState(null, "", joined.address);
  if (isIn || joined.address) remember(joinedKey);
  await begin(joined.annotator === annotator ? known : new Session(joined.annotator), terms, step);
}

async function begin(session, terms, step) {
  const { hand, outbox } = session;
  addEventListener("beforeunload", (event) => outbox.size && (session.isOffline || !outbox.isKept) && event.preventDefault());
  await session.sync();
  await askBefore(session);
  const comfort = new Comfort(terms);
  const begunKey = `cctk:begun:${session.annotator}`;
  const hasBegun = step === "work" && recalls(begunKey);
  if ((hand.current || session.reply?.waiting) && !hasBegun) {
    await screens.askToBegin(terms, comfort, hand);
    remember(begunKey);
    hand.keepOnly(() => false); // Reading may have outlasted the leases.
    session.sync();
  }
  new Rating(session, terms, comfort).start();
}

/** If the server cannot be reached, the answers go with the first ratings. */
async function askBefore(session) {
  const due = session.questionnaire.due(session.reply, "before");
  if (!due.length) return;
  await session.questionnaire.ask(due);
  await new Promise((resolve) => {
    session.onChange = resolve;
    session.sync();
  });
  await askBefore(session);
}

const reloadButton = (label) => button(label, () => location.reload());

enter().catch((error) => {
  const isRefusal = error instanceof Refusal;
  screens.showProblem(isRefusal ? error.message : t("The server cannot be reached. Check your connection."));
  if (!isRefusal) console.error(error);
});
