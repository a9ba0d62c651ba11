const tick = (value) => (value > 0 && value < 1e-4 ? value.toExponential(0) : value.toPrecision(2));

/** A line through [step, value] pairs. Values that span a wide range get a logarithmic axis. */
function chart(name, points) {
  const [left, right, top, bottom] = [52, 320, 10, 175];
  const values = points.map(([, value]) => value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const logarithmic = name !== "rate" && least > 0 && most > 10 * least;
  const [warp, unwarp] = logarithmic ? [Math.log, Math.exp] : [Number, Number];
  const range = warp(most) - warp(least) || 1;
  const steps = points.at(-1)[0];
  const x = (step) => left + ((right - left) * step) / steps;
  const y = (share) => bottom - (bottom - top) * share;

  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
    svg("line", { x1: left, x2: right, y1: y(share), y2: y(share) }),
    svg("text", { x: left - 5, y: y(share) + 4, "text-anchor": "end" },
      tick(unwarp(warp(least) + share * range))),
  ]);
  const line = points.map(([step, value]) => `${x(step)},${y((warp(value) - warp(least)) / range)}`);
  return html("figure", {},
    html("figcaption", {}, heading(name) + (logarithmic ? " (log scale)" : "")),
    svg("svg", { viewBox: "0 0 330 200", role: "img", "aria-label": heading(name) }, ...grid,
      svg("text", { x: left, y: 192 }, "0"),
      svg("text", { x: right, y: 192, "text-anchor": "end" }, `step ${shown(steps)}`),
      svg("polyline", { points: line.join(" ") })));
}

/** counts[truth][predicted], each cell shaded by its share of its row. */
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
