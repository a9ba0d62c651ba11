// Every string reaches the page through append(), as a text node, so none is read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function shown(value) {
  if (value === null) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value);
  return Number.isInteger(value) ? value.toLocaleString("en") : String(Number(value.toPrecision(3)));
}

const heading = (key) => key.replaceAll("_", " ");

/** The plain values of an object, as a list of terms. */
function facts(values) {
  const plain = Object.entries(values).filter(([, value]) => typeof value !== "object");
  const terms = plain.flatMap(([key, value]) => [html("dt", {}, heading(key)), html("dd", {}, shown(value))]);
  return html("dl", {}, ...terms);
}

/** Objects with the same keys, as a table. */
function table(rows) {
  const keys = Object.keys(rows[0]);
  return html("table", {},
    html("tr", {}, ...keys.map((key) => html("th", {}, heading(key)))),
    ...rows.map((row) => html("tr", {}, ...keys.map((key) => html("td", {}, shown(row[key]))))));
}
