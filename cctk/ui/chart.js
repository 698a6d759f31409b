// A Plotly figure in the page's colours. Figures are drawn once, and one a frame, the first first.

const FAINT = "rgba(138, 143, 152, 0.2)";
const CORNERS = "M0 0h8v3H3v5H0zM22 0v8h-3V3h-5V0zM0 22v-8h3v5h5v3zM22 22h-8v-3h5v-5h3z";
const FULLSCREEN = {
  name: "Fullscreen",
  icon: { width: 22, height: 22, path: CORNERS },
  click: (plot) => (document.fullscreenElement ? document.exitFullscreen() : plot.parentElement.requestFullscreen()),
};

const mounted = new WeakMap();
const afterFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
let turn = Promise.resolve();

export default function ({ parentElement, data }) {
  const frame = parentElement.querySelector(".cctk-chart");
  if (!mounted.has(frame)) mounted.set(frame, mount(frame));
  mounted.get(frame)(data);
}

function template({ color, fontFamily, backgroundColor }) {
  const font = { color, family: fontFamily, size: 12 };
  const faded = color.replace("rgb(", "rgba(").replace(")", ", 0.75)");
  const axis = (standoff) => ({
    automargin: true, gridcolor: FAINT, zerolinecolor: FAINT, tickfont: { color: faded }, title: { standoff, font: { color: faded, size: 13 } },
  });
  const layout = {
    font, paper_bgcolor: backgroundColor, plot_bgcolor: backgroundColor, margin: { pad: 7 }, legend: { valign: "top" },
    xaxis: { ...axis(19), showgrid: false, zeroline: false }, yaxis: axis(22),
    hoverlabel: { font, bgcolor: backgroundColor, bordercolor: FAINT },
  };
  return { layout, data: { heatmap: [{ textfont: { color } }] } };
}

function mount(frame) {
  const plot = frame.firstElementChild;
  let sent, figure, drawn, isQueued = false;

  async function draw() {
    isQueued = false;
    if (!window.Plotly) await import(location.origin + sent.plotly); // Streamlit's copy.
    if (!frame.clientWidth) return;
    const width = Math.max(frame.clientWidth, sent.least), height = frame.clientHeight;
    const style = getComputedStyle(frame), look = [width, height, style.color].join();
    if (look === drawn) return;
    drawn = look;
    await Plotly.react(plot, figure.data, { ...figure.layout, width, height, template: template(style) }, {
      displaylogo: false,
      modeBarButtons: [["toImage", "zoom2d", "resetScale2d", FULLSCREEN]],
      toImageButtonOptions: { format: "svg", filename: sent.file },
    });
    await afterFrame();
  }

  function queue() {
    if (!isQueued) turn = turn.then(draw).catch(reportError);
    isQueued = true;
  }

  new ResizeObserver((_, observer) => {
    if (frame.isConnected) return queue();
    observer.disconnect();
    window.Plotly?.purge(plot);
  }).observe(frame);
  frame.ontransitionend = queue; // Of its colour, when the theme changes.

  return (data) => {
    if (data.figure === sent?.figure) return;
    [sent, figure, drawn] = [data, JSON.parse(data.figure), null];
    Object.assign(frame, { ariaLabel: data.name }).style.height = `${figure.layout.height}px`;
    queue();
  };
}
