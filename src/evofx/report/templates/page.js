const root = document.documentElement, touch = matchMedia("(pointer: coarse)").matches;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const DARK = new Map(Object.entries({
  "#ffffff": "#14191f", "#1c2733": "#e4e9ee", "#4a5663": "#aab5c0", "#b8c1ca": "#56626f", "#e6eaee": "#29323c",
  "#0b6bb0": "#3f97e0", "#6f58b0": "#a08be0", "#8c6d46": "#b8966a",
}));
const isDark = () => root.style.colorScheme ? root.style.colorScheme === "dark" : systemIsDark.matches;
const figureOf = (chart, dark) =>
  JSON.parse(chart.nextElementSibling.textContent, (_, value) => dark && DARK.get(value) || value);
const button = (chart, name) => chart.parentNode.querySelector(`button.${name}`);

async function drawVisible() {
  for (const chart of document.querySelectorAll(".chart")) {
    if (chart.dark === isDark() || chart.closest("details:not([open])")) continue;  // drawn, or with no width yet
    const first = chart.dark === undefined, {data, layout} = figureOf(chart, chart.dark = isDark());
    if (touch) layout.dragmode = false;  // Plotly would take every touch, and the page could not be scrolled
    layout.uirevision = true;
    await Plotly.react(chart, data, layout, {responsive: true, displayModeBar: false, showTips: false});
    if (first) listen(chart);
    await new Promise(resume => setTimeout(resume));  // let the first charts show while the rest are drawn
  }
}

function listen(chart) {
  chart.on("plotly_relayout", change => {
    if (Object.keys(change).some(key => key.includes("axis"))) {
      button(chart, "whole").hidden = !Object.keys(change).some(key => /^xaxis\d*\.range/.test(key));
    }
  });
  button(chart, "whole").onclick = () => {
    const {layout} = figureOf(chart), axes = Object.keys(chart._fullLayout).filter(key => /^[xy]axis/.test(key));
    Plotly.relayout(chart, Object.fromEntries(axes.map(
      axis => layout[axis]?.range ? [`${axis}.range`, layout[axis].range] : [`${axis}.autorange`, true]
    ))).then(() => button(chart, "whole").hidden = true);
  };
  button(chart, "image").onclick = () => saveImage(chart);
  if (touch && !chart.layout.xaxis.fixedrange) zoomBySwipe(chart);
}

// A sideways swipe zooms to the stretch that it crossed. An upright one is left to the browser, which scrolls.
function zoomBySwipe(chart) {
  const shade = chart.appendChild(Object.assign(document.createElement("div"), {className: "swipe"}));
  const across = event => event.clientX - chart.getBoundingClientRect().left;
  let start;
  chart.onpointerdown = event => start = across(event);
  chart.onpointermove = event => Object.assign(
    shade.style, {left: `${Math.min(start, across(event))}px`, width: `${Math.abs(across(event) - start)}px`}
  );
  chart.onpointercancel = () => shade.style.width = 0;
  chart.onpointerup = event => {
    const axis = chart._fullLayout.xaxis, ends = [start, across(event)].sort((a, b) => a - b);
    shade.style.width = 0;
    if (ends[1] - ends[0] > 20) zoom(chart, ends.map(pixel => axis.p2c(pixel - axis._offset)));
  };
}

function zoom(chart, [from, to]) {
  const layout = chart._fullLayout, change = {"xaxis.range": [from, to].map(layout.xaxis.c2r)};
  const lines = chart.calcdata.filter(([{trace}]) => trace.visible === true && trace.type === "scatter");
  for (const [id, group] of Map.groupBy(lines, ([{trace}]) => trace.yaxis)) {
    const axis = layout[id.replace("y", "yaxis")];
    const seen = group.flat().filter(({x, y}) => from <= x && x <= to && isFinite(y)).map(({y}) => axis.c2r(y));
    const low = Math.min(...seen), high = Math.max(...seen), room = (high - low) / 12;
    if (room > 0 && !axis.tickvals) change[`${axis._name}.range`] = [low - room, high + room];
  }
  Plotly.relayout(chart, change);
}

// Light, titled and 16:9 whatever the screen, for a slide.
function saveImage(chart) {
  const {data, layout} = figureOf(chart), text = element => element.innerHTML.replaceAll("$", "&#36;");
  const title = chart.parentNode.querySelector(".title"), [heading, ...period] = document.querySelectorAll("h1, h1 + p");
  const subtitle = {text: [title, ...period].map(text).join(". ")};
  layout.title = {text: `<b>${text(heading)}</b>`, subtitle, x: 0.025, y: 0.95};
  layout.margin = {l: 70, r: 20 + (layout.margin?.r ?? 20), t: 90, b: 40};
  layout.legend = {y: layout.xaxis.title?.text ? -0.2 : -0.1, yanchor: "top"};
  layout.font = {size: 14};
  Plotly.downloadImage({data, layout}, {format: "png", width: 960, height: 540, scale: 2, filename: title.textContent});
}

document.querySelector("#theme").onclick = () => {
  root.style.colorScheme = isDark() ? "light" : "dark";
  drawVisible();
};
for (const link of document.querySelectorAll("nav a")) {  // inside a notebook's frame, a link would leave the page
  link.onclick = event => { event.preventDefault(); document.querySelector(link.hash).scrollIntoView(); };
}
systemIsDark.onchange = drawVisible;
document.addEventListener("toggle", drawVisible, true);
drawVisible();
