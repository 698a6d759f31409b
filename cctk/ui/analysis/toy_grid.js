// A toy study's ratings. A click turns one at once and sends them all, so that no click is lost.

const NEXT = new Map([[0, 1], [1, null], [null, 0]]);

export default function ({ parentElement, data: ratings, setStateValue }) {
  const grid = parentElement.querySelector(".grid");
  if (grid.children.length) return; // The server's later data only repeats what was sent to it.
  grid.style.setProperty("--comments", ratings[0].length);
  ratings.forEach((row, annotator) => row.forEach((_, comment) => {
    const cell = grid.appendChild(document.createElement("button"));
    const show = () => (cell.textContent = cell.value = row[comment] ?? "–");
    cell.title = `Annotator ${annotator + 1}, comment ${comment + 1}`;
    cell.onclick = () => {
      row[comment] = NEXT.get(row[comment]);
      show();
      setStateValue("ratings", structuredClone(ratings));
    };
    show();
  }));
}
