const page = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const section = (title, ...content) => main.append(html("h2", {}, title), ...content);

document.title = `${page.title} · pointveil`;
main.append(html("h1", {}, page.title), facts(page.facts));

if (page.comparison) {
  const { rows, runs, warnings } = page.comparison;
  section("Did pre-training help?",
    ...warnings.map((text) => html("p", { class: "warning" }, text)),
    html("div", { class: "row" }, html("div", {}, table(rows))),
    html("p", { class: "hint" }, "The gain is the mean difference between runs of one seed. The noise is half its 95% interval."),
    comparisonPlot(page.comparison));
  section("Runs", table(runs));
}
for (const scores of page.scores ?? []) {
  const { per_class: classes, confusion: counts, confusion_names: names, pictures, warnings } = scores;
  section(page.scores.length > 1 ? `Scores on ${scores.data} (${scores.split})` : "Scores",
    ...warnings.map((text) => html("p", { class: "warning" }, text)),
    facts(scores),
    html("div", { class: "row" },
      html("div", {}, table(classes)),
      html("div", {}, counts ? confusion(names ?? classes.map((row) => row.class), counts) : "")));
  if (pictures?.length > 0) section("On the scored data", viewer(pictures));
}
const curves = Object.entries(page.curves ?? {});
if (curves.length > 0) {
  section("Training", html("div", { class: "row" }, ...curves.map(([name, points]) => chart(name, points))));
}
if (page.pictures?.length > 0) section(page.settings ? "On training samples" : "Reconstruction", viewer(page.pictures));
if (page.settings) section("Settings", html("pre", {}, page.settings));
