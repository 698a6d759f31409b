// The demo. The browser owns the text, and asks the routes of api/demo.py about it.
// An answer is shown only if nothing has changed since its question, so none stands beside another text.

const WORDS_AT_EACH_KEY = 25; // A longer text's words take too long, and wait for a pause.
const PAUSE_MS = 400;
const PATIENCE_MS = 800;
const RETRY_MS = 2000;
const GONE = [403, 404, 409];
const WAITING = { scores: "Scoring. A model takes a while to load.", words: "Leaving out each word in turn." };
const UNREACHABLE = "The server does not answer. Trying again.";

const mounted = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".cctk-demo");
  if (!mounted.has(root)) mounted.set(root, mount(root, data));
  mounted.get(root)(data, setTriggerValue);
}

// Never runs `work` twice at once. The calls that arrive meanwhile make one more run.
function oneAtATime(work) {
  let isRunning = false, isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted; await work()) isWanted = false;
    isRunning = false;
  };
}

function mount(root, first) {
  const part = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((each) => [each.dataset.part, each]));
  const stored = JSON.parse(sessionStorage.getItem(first.storage));
  let held = { text: "", parent: "", ...stored }; // Replaced at each change, and never edited.
  let page, trigger, later, origin = "", isDrawing = false;

  const explained = () =>
    page.models.find((model) => model.run === held.explained) ?? page.models.find((model) => model.readsParent) ?? page.models[0];

  // The answer, or nothing if there is a fault or it comes too late.
  async function ask(route, models) {
    const asked = held;
    const slow = setTimeout(() => (part.note.textContent = WAITING[route] ?? origin), PATIENCE_MS);
    const body = JSON.stringify({ ...asked, runs: models.map((model) => model.run), fold: page.fold });
    const sent = await fetch(`${page.routes}/${route}`, { method: "POST", body }).catch(() => null);
    const answer = await sent?.json().catch(() => null);
    clearTimeout(slow);
    part.note.textContent = origin;
    if (asked !== held || !root.isConnected) return;
    if (answer && sent.ok) return answer;
    part.fault.textContent = answer?.error ?? UNREACHABLE;
    if (!answer) later = setTimeout(hold, RETRY_MS);
    else if (GONE.includes(sent.status)) trigger("gone", Date.now());
  }

  const showScores = oneAtATime(async () => {
    const answer = held.text.trim() && (await ask("scores", page.models));
    if (!answer) return;
    part.cards.innerHTML = answer.html;
    part.cards.classList.remove("cctk-outdated");
    part.note.textContent = origin = answer.origin;
    const isLong = !held.is_asked && held.text.split(/\s+/).length > WORDS_AT_EACH_KEY;
    later = setTimeout(showWords, isLong ? PAUSE_MS : 0);
  });

  const showWords = oneAtATime(async () => {
    const isWanted = !part.cards.matches(".cctk-outdated") && (held.is_asked || explained().isQuick);
    const answer = isWanted && (await ask("words", [explained()]));
    if (answer) part.words.innerHTML = answer.html;
  });

  function showPlainWords() {
    const texts = { parent: explained().readsParent ? held.parent : "", comment: held.text };
    const lines = Object.entries(texts).filter(([, text]) => text.trim()).map(([kind, text]) =>
      Object.assign(document.createElement("div"), { className: `cctk-text cctk-words cctk-${kind}`, dir: "auto", textContent: text.trim() }));
    part.words.replaceChildren(...lines);
  }

  function hold(changes) {
    held = { ...held, ...changes };
    sessionStorage.setItem(first.storage, JSON.stringify(held));
    clearTimeout(later);
    part.note.textContent = part.fault.textContent = origin = "";
    part.answer.hidden = !held.text.trim();
    part.cards.classList.add("cctk-outdated");
    showPlainWords();
    showScores();
  }

  function fill({ text, parent }) {
    part.comment.value = text;
    part.parent.value = parent;
  }

  async function draw() {
    if (isDrawing) return;
    isDrawing = true;
    const drawn = await ask("draw", page.models);
    isDrawing = false;
    if (!drawn) return;
    fill(drawn);
    hold({ text: drawn.text, parent: drawn.parent, drawn: drawn.comment_id, is_asked: true });
  }

  for (const box of [part.parent, part.comment]) {
    box.maxLength = first.limit;
    box.oninput = () =>
      hold({ text: part.comment.value.toWellFormed(), parent: part.parent.value.toWellFormed(), drawn: null, is_asked: false });
    box.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) part.score.click();
    };
  }
  part.score.onclick = () => hold({ is_asked: true });
  part.draw.onclick = draw;
  part.explained.onchange = () => hold({ explained: Number(part.explained.value) });
  fill(held);
  root.hidden = false; // Only now, or an early key would be overwritten.

  return function update(data, setTriggerValue) {
    const earlier = page;
    [page, trigger] = [data, setTriggerValue];
    root.classList.toggle("cctk-presenting", page.presenting);
    part.words.classList.toggle("cctk-blurred", page.presenting);
    part.draw.hidden = !page.canDraw;
    if (JSON.stringify([earlier?.models, earlier?.fold]) === JSON.stringify([page.models, page.fold])) return;
    part.score.classList.toggle("cctk-needed", !page.models.every((model) => model.isQuick));
    part.explained.replaceChildren(...page.models.map((model) => new Option(model.name, model.run, false, model === explained())));
    part.cards.replaceChildren();
    hold();
    if (!earlier && !stored && page.opensOnExample && page.canDraw) draw();
  };
}
