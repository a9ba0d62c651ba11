const tick = (value) => (value > 0 && value < 1e-4 ? value.toExponential(0) : value.toPrecision(2));

/** A line through [step, value] pairs. Values that span a wide range get a logarithmic axis. */
function chart(name, points) {
  const [left, right, top, bottom] = [52, 320, 10, 175];
  const values = points.map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const title = name === "rate" ? "learning rate" : heading(name);
  const logarithmic = name !== "rate" && low > 0 && high > 10 * low;
  const [scale, unscale] = logarithmic ? [Math.log, Math.exp] : [Number, Number];
  const range = scale(high) - scale(low) || 1;
  const steps = points.at(-1)[0];
  const x = (step) => left + ((right - left) * step) / steps;
  const y = (fraction) => bottom - (bottom - top) * fraction;

  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((fraction) => [
    svg("line", { x1: left, x2: right, y1: y(fraction), y2: y(fraction) }),
    svg("text", { x: left - 5, y: y(fraction) + 4, "text-anchor": "end" },
      tick(unscale(scale(low) + fraction * range))),
  ]);
  const line = points.map(([step, value]) => `${x(step)},${y((scale(value) - scale(low)) / range)}`);
  return html("figure", {},
    html("figcaption", {}, title + (logarithmic ? " (log scale)" : "")),
    svg("svg", { viewBox: "0 0 330 200", role: "img", "aria-label": title }, ...grid,
      svg("text", { x: left, y: 192 }, "0"),
      svg("text", { x: right, y: 192, "text-anchor": "end" }, `step ${shown(steps)}`),
      svg("polyline", { points: line.join(" ") })));
}

/** The confusion matrix counts[truth][predicted], with each cell shaded by its fraction of the row total. */
function confusion(names, counts) {
  const rows = counts.map((row, truth) => {
    const total = row.reduce((sum, count) => sum + count, 0) || 1;
    const cells = row.map((count) =>
      html("td", { style: `background: rgb(47 126 216 / ${(0.75 * count) / total})` }, count ? shown(count) : ""));
    return html("tr", {}, html("th", {}, names[truth]), ...cells);
  });
  const header = html("tr", {}, html("th", {}, "true ↓ predicted →"), ...names.map((name) => html("th", {}, name)));
  return html("table", { class: "confusion" }, header, ...rows);
}
