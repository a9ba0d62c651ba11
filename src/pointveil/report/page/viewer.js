const COLOURS = ["#2f7ed8", "#e8743b", "#999999", "#19a979", "#945ecf", "#d6b400", "#ed4a7b", "#13a4b4", "#8c613c", "#6c8893"];

/** Pictures that turn and zoom together. Each is a list of {name, xyz} within 1000 of the origin. */
function viewer(pictures) {
  const SIZE = 660;
  const view = { yaw: 0.7, pitch: 0.45, zoom: 1 };
  const names = [...new Set(pictures.flat().map((layer) => layer.name))];
  const colourOf = (name) => COLOURS[names.indexOf(name) % COLOURS.length];
  const off = new Set(["hidden"]);
  const canvases = pictures.map(() => html("canvas", { width: SIZE, height: SIZE }));

  function draw(canvas, layers) {
    const [cy, sy, cp, sp] = [Math.cos(view.yaw), Math.sin(view.yaw), Math.cos(view.pitch), Math.sin(view.pitch)];
    const scale = (view.zoom * SIZE) / 2000;
    const dots = [];
    for (const { name, xyz } of layers.filter((layer) => !off.has(layer.name))) {
      const colour = colourOf(name);
      for (let i = 0; i < xyz.length; i += 3) {
        const away = xyz[i] * sy + xyz[i + 1] * cy;
        const up = xyz[i + 2] * cp + away * sp;
        dots.push([away * cp - xyz[i + 2] * sp, xyz[i] * cy - xyz[i + 1] * sy, up, colour]);
      }
    }
    const pen = canvas.getContext("2d");
    const width = dots.length > 5000 ? 3 : 5;
    pen.clearRect(0, 0, SIZE, SIZE);
    for (const [, across, up, colour] of dots.sort((a, b) => b[0] - a[0])) {
      pen.fillStyle = colour;
      pen.fillRect(SIZE / 2 + across * scale, SIZE / 2 - up * scale, width, width);
    }
  }
  const drawAll = () => canvases.forEach((canvas, i) => draw(canvas, pictures[i]));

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
  const switches = names.map((name) => {
    const box = html("input", { type: "checkbox", style: `accent-color: ${colourOf(name)}` });
    box.checked = !off.has(name);
    box.onchange = () => {
      off[box.checked ? "delete" : "add"](name);
      drawAll();
    };
    return html("label", {}, box, name);
  });
  drawAll();
  return html("div", {},
    html("p", {}, ...switches, html("span", { class: "hint" }, "Drag to turn, scroll to zoom.")),
    html("div", { class: "row" }, ...canvases));
}
