// Charts: what a bar stands for, and the days of a bar that has several.

function showDays(chart, at) {
  const { start, step, layers } = JSON.parse(chart.dataset.days);
  const days = [...Array(step).keys()].map((day) => at * step + day).filter((day) => day < layers[0][2].length);
  const sumOf = (day) => layers.reduce((sum, [, , values]) => sum + values[day], 0);
  const dateOf = (day) => {
    const [, date, month, year] = new Date((start + day * 86400) * 1000).toUTCString().split(" ");
    return `${Number(date)} ${month} ${year}`;
  };
  const top = Math.max(1, ...days.map(sumOf));
  const bar = (day) => {
    const title = `${dateOf(day)}: ${layers.map(([, name, values]) => `${values[day].toLocaleString("en")} ${name}`).join(", ")}`;
    const parts = layers.filter(([, , values]) => values[day] > 0);
    return holding("span", { title, role: "listitem" }, parts.map(([className, , values]) => element("i", { className, style: `height:${(100 * values[day]) / top}%` })));
  };
  const labels = (className, texts) => holding("div", { className }, texts.map((textContent) => element("span", { textContent })));
  const zoom = holding("div", { className: "zoom" }, [
    labels("scale", [top.toLocaleString("en"), "0"]),
    holding("div", { className: "bars", role: "list" }, days.map(bar)),
    labels("ticks", [days[0], days.at(-1)].map(dateOf)),
  ]);
  takeKeys(zoom.querySelector(".bars"), chart);
  chart.querySelector(".zoom")?.remove();
  chart.querySelector(".reading").before(zoom);
}

// A chart is one stop for the Tab key. The arrows go from bar to bar, and Enter chooses one.
function takeKeys(list, chart) {
  const bars = [...list.children];
  let at = Math.max(0, bars.findIndex((bar) => bar.matches(".top")));
  const show = () => {
    bars.forEach((bar) => bar.classList.toggle("current", bar === bars[at]));
    chart.querySelector(".reading").textContent = bars[at].title;
  };
  list.tabIndex = 0;
  list.addEventListener("focus", () => list.matches(":focus-visible") && show());
  list.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1, Enter: at }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    if (bars[next]) at = next;
    show();
    if (event.key === "Enter") bars[at].click();
  });
}

for (const chart of all(".chart")) {
  takeKeys(chart.querySelector(".bars"), chart);
  // A phone shows no tooltips.
  chart.addEventListener("pointerover", ({ target }) => {
    const bar = target.closest("[title]");
    if (bar) chart.querySelector(".reading").textContent = bar.title;
  });
  const bars = chart.dataset.days ? all(".bars span", chart) : [];
  if (bars.length > 0) chart.querySelector(".reading").textContent = "Choose a bar to see its days.";
  bars.forEach((bar, at) => bar.addEventListener("click", () => {
    bars.forEach((other) => other.classList.toggle("chosen", other === bar));
    showDays(chart, at);
  }));
}
