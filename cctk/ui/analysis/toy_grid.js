// A toy study's ratings. A click turns one at once and sends them all, so that no click is lost.
// The server sends workings by each comment's numbers of 0s and 1s. Only the grid's own is shown.

const NEXT = new Map([[0, 1], [1, null], [null, 0]]);

const mounted = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  const grid = parentElement.querySelector(".grid");
  if (!mounted.has(grid)) mounted.set(grid, mount(grid, data.ratings, setStateValue));
  mounted.get(grid)(data.workings); // Its later ratings only repeat what was sent to it.
}

function mount(grid, ratings, setStateValue) {
  const working = grid.nextElementSibling;
  let workings, shown;

  function showWorking() {
    const count = (comment, rating) => ratings.filter((row) => row[comment] === rating).length;
    const html = workings[ratings[0].map((_, comment) => [count(comment, 0), count(comment, 1)])];
    working.ariaBusy = !html;
    if (html && html !== shown) working.innerHTML = shown = html;
  }

  grid.style.setProperty("--comments", ratings[0].length);
  ratings.forEach((row, annotator) => row.forEach((_, comment) => {
    const cell = grid.appendChild(document.createElement("button"));
    const show = () => (cell.textContent = cell.value = row[comment] ?? "–");
    cell.title = `Annotator ${annotator + 1}, comment ${comment + 1}`;
    cell.onclick = () => {
      row[comment] = NEXT.get(row[comment]);
      show();
      showWorking();
      // After the frame, which Streamlit's own drawing would hold up.
      requestAnimationFrame(() => setTimeout(() => setStateValue("ratings", structuredClone(ratings))));
    };
    show();
  }));

  return (sent) => {
    workings = sent;
    showWorking();
  };
}
