const ARMS = { scratch: "#999999", scratch_longer: "#e8743b", pretrained: "#2f7ed8" };

/** Each arm's mean score at each label budget, with a dot for each seed. */
function comparisonPlot({ rows, runs, metric }) {
  const [left, right, top, bottom] = [52, 630, 30, 290];
  const scores = runs.map((run) => run.score);
  const [low, high] = [Math.floor(Math.min(...scores) - 1), Math.ceil(Math.max(...scores) + 1)];
  const arms = Object.keys(ARMS).filter((arm) => arm in rows[0]);
  const y = (score) => bottom - ((bottom - top) * (score - low)) / (high - low);
  const x = (column, arm) =>
    left + ((right - left) * (column + 0.5)) / rows.length + (arm ? 22 * (arms.indexOf(arm) - (arms.length - 1) / 2) : 0);

  const grid = [0, 0.25, 0.5, 0.75, 1].map((fraction) => low + fraction * (high - low)).flatMap((score) => [
    svg("line", { x1: left, x2: right, y1: y(score), y2: y(score) }),
    svg("text", { x: left - 5, y: y(score) + 4, "text-anchor": "end" }, score.toFixed(1)),
  ]);
  const marks = arms.flatMap((arm, i) => [
    svg("polyline", { points: rows.map((row, column) => `${x(column, arm)},${y(row[arm])}`).join(" "), style: `stroke: ${ARMS[arm]}` }),
    ...rows.map((row, column) => svg("rect", { x: x(column, arm) - 9, y: y(row[arm]) - 1.5, width: 18, height: 3, fill: ARMS[arm] })),
    ...runs.filter((run) => run.arm === arm).map((run) => svg("circle", {
      cx: x(rows.findIndex((row) => row.labels === run.labels), arm), cy: y(run.score), r: 3.5, fill: ARMS[arm], opacity: 0.6 })),
    svg("text", { x: left + 120 * i, y: 14, style: `fill: ${ARMS[arm]}; font-size: 13px` }, `● ${heading(arm)}`),
  ]);
  return html("figure", {},
    svg("svg", { class: "wide", viewBox: "0 0 640 320", role: "img", "aria-label": `${metric} by labels` }, ...grid, ...marks,
      ...rows.map((row, column) => svg("text", { x: x(column), y: 310, "text-anchor": "middle" }, row.labels))),
    html("figcaption", {}, `Held-out ${metric} by the labels used. Bars are means, and dots are seeds.`));
}
