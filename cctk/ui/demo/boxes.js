// The demo's text boxes. The browser owns what is in them, and names each version of it by an id.
// Only an answer that carries the current id is shown, so none stands beside another text.

const WORDS_AT_EACH_KEY = 25; // A longer text's words take too long, and wait for a pause.
const PAUSE_MS = 400;
const SHOWN = "--cctk-shown: visible; --cctk-colour: initial;";
const BOXES = `<div class="cctk-boxes">
  <label>Parent<textarea dir="auto" placeholder="Optional"></textarea></label>
  <label>Comment<textarea dir="auto" placeholder="A reply"></textarea></label>
</div>`;

const mounted = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, mount(parentElement, data));
  return mounted.get(parentElement)(data, setStateValue);
}

function mount(root, first) {
  root.insertAdjacentHTML("beforeend", BOXES); // Only now, or an early key would be overwritten.
  const [parent, comment] = root.querySelectorAll("textarea");
  const rule = root.appendChild(document.createElement("style"));
  let id, sentId, pause, setStateValue;
  let drawnId = first.id;
  const texts = () => ({ text: comment.value.toWellFormed(), parent: parent.value.toWellFormed() });

  function hold(version) {
    id = version.id;
    rule.textContent = `.cctk-answer[data-for="${id}"] { ${SHOWN} }`;
    sessionStorage.setItem(first.storage, JSON.stringify(version));
  }

  function fill(version) {
    parent.value = version.parent;
    comment.value = version.text;
    hold(version);
  }

  function send(words) {
    clearTimeout(pause);
    if (!words) pause = setTimeout(send, PAUSE_MS, true);
    sentId = id;
    // With the time in it, a text that is sent again still counts as a change.
    setStateValue("typed", { id, ...texts(), words, at: Date.now() });
  }

  for (const box of [parent, comment]) {
    box.maxLength = first.limit;
    box.oninput = () => {
      hold({ id: Math.random().toString(36).slice(2), ...texts() });
      send(box.value.split(/\s+/).length <= WORDS_AT_EACH_KEY);
    };
    box.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        document.querySelector(".st-key-demo-score button").click();
      }
    };
  }
  fill(JSON.parse(sessionStorage.getItem(first.storage)) ?? { text: "", parent: "", ...first });

  return function update(held, setState) {
    setStateValue = setState;
    root.querySelector(".cctk-boxes").classList.toggle("cctk-presenting", held.presenting);
    if ("text" in held && !held.is_example && held.id !== drawnId) {
      clearTimeout(pause);
      drawnId = held.id;
      fill(held);
    } else if (held.id !== id && (sentId !== id || !held.id || held.is_example)) {
      send(true); // The server holds another text: after a reload, or a restart of its own.
    }
    return () => clearTimeout(pause);
  };
}
