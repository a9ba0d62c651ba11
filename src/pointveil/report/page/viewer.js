const COLOURS = ["#2f7ed8", "#e8743b", "#19a979", "#945ecf", "#d6b400", "#ed4a7b", "#13a4b4", "#8c613c", "#6c8893", "#9bc53d"];
const FIXED = new Map([["visible", COLOURS[0]], ["masked", COLOURS[1]], ["predicted", COLOURS[2]], ["likeliest bins", COLOURS[2]],
  ["visible centres", "#1b3a66"], ["shape", "#bbbbbb55"], ["unlabelled", "#bbbbbb88"], ["masked cubes", "#88888866"], ["input", "#777777"]]);
const SIZE = 660;

/** Returns a function that projects a point within 1000 of the origin to [depth, x, y] on a canvas. */
function projection({ yaw, pitch, zoom }) {
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const scale = (zoom * SIZE) / 2000;
  return (xyz, i) => {
    const away = xyz[i] * sy + xyz[i + 1] * cy;
    const [across, up] = [xyz[i] * cy - xyz[i + 1] * sy, xyz[i + 2] * cp + away * sp];
    return [away * cp - xyz[i + 2] * sp, SIZE / 2 + across * scale, SIZE / 2 - up * scale];
  };
}

function drawLayers(canvas, layers, view, colourOf) {
  const project = projection(view);
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, SIZE, SIZE);
  const dots = [];
  for (const { name, xyz, rgb, lines } of layers) {
    pen.strokeStyle = colourOf(name);
    pen.beginPath();
    for (let i = 0; i < xyz.length; i += 3) {
      const [depth, x, y] = project(xyz, i);
      if (lines) pen[i % 6 ? "lineTo" : "moveTo"](x, y);
      else dots.push([depth, x, y, rgb ? `rgb(${rgb[i]} ${rgb[i + 1]} ${rgb[i + 2]})` : colourOf(name), name.endsWith(" centres")]);
    }
    pen.stroke();
  }
  const width = dots.length > 5000 ? 3 : 5;
  for (const [, x, y, colour, large] of dots.sort((a, b) => a[4] - b[4] || b[0] - a[0])) {
    const side = large ? 13 : width;
    pen.fillStyle = colour;
    pen.fillRect(x - side / 2, y - side / 2, side, side);
  }
}

/** Pictures that rotate and zoom together, with a checkbox for each layer name. */
function pictureRow(pictures, colourOf) {
  const view = { yaw: 0.7, pitch: 0.45, zoom: 1 };
  const off = new Set();
  const canvases = pictures.map(() => html("canvas", { width: SIZE, height: SIZE }));
  const drawAll = () => canvases.forEach((canvas, i) =>
    drawLayers(canvas, pictures[i].filter((layer) => !off.has(layer.name)), view, colourOf));

  for (const canvas of canvases) {
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!event.buttons) return;
      view.yaw += event.movementX / 100;
      view.pitch = Math.max(-1.57, Math.min(1.57, view.pitch + event.movementY / 100));
      drawAll();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      view.zoom = Math.max(0.3, Math.min(30, view.zoom * Math.exp(-event.deltaY / 600)));
      drawAll();
    };
  }
  const switches = [...new Set(pictures.flat().filter((layer) => !layer.rgb).map((layer) => layer.name))].map((name) => {
    const box = html("input", { type: "checkbox", checked: "", style: `accent-color: ${colourOf(name).slice(0, 7)}` });
    box.onchange = () => {
      off[box.checked ? "delete" : "add"](name);
      drawAll();
    };
    return html("label", {}, box, name);
  });
  drawAll();
  return html("div", {},
    html("h3", {}, pictures[0][0].row ?? ""),
    html("div", { class: "row" }, ...canvases.map((canvas, i) => html("figure", {}, html("figcaption", {}, pictures[i][0].title ?? ""), canvas))),
    html("p", { class: "switches" }, ...switches));
}

/** Each picture is a list of layers: {name, xyz, title, row}, perhaps with rgb or lines. */
function viewer(pictures) {
  const names = [...new Set(pictures.flat().filter((layer) => !layer.rgb && !FIXED.has(layer.name)).map((layer) => layer.name))];
  const colourOf = (name) => FIXED.get(name) ?? COLOURS[Math.max(0, names.indexOf(name)) % COLOURS.length];
  const rows = [];
  for (const picture of pictures) {
    if (rows.length === 0 || rows.at(-1)[0][0].row !== picture[0].row) rows.push([]);
    rows.at(-1).push(picture);
  }
  return html("div", {}, html("p", { class: "hint" }, "Drag to rotate, scroll to zoom."), ...rows.map((row) => pictureRow(row, colourOf)));
}
