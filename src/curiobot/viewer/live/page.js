
// What both stacks' pages share. Each stack's script adds draw(), which reads `run`.
const INK = "#eef2f6", DIM = "#a9b4c0", RULE = "#2c3643";
const SKY = "#56b4e9", GOLD = "#f0c040", MINT = "#3ddc97";
const $ = (id) => document.getElementById(id);
const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const whole = (number) => Math.round(number).toLocaleString("en");
const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
let run = null;  // {facts, status, past, signals, frame}

// A cleared canvas, whose unit is the rem.
function surface(id) {
  const canvas = $(id), box = canvas.getBoundingClientRect(), unit = rem();
  canvas.width = box.width * devicePixelRatio;
  canvas.height = box.height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(unit * devicePixelRatio, unit * devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  return {pen, w: box.width / unit, h: box.height / unit};
}

function write(pen, text, x, y, colour = DIM, align = "left", size = 0.9) {
  pen.save();
  pen.translate(x, y);
  pen.scale(size / 20, size / 20);  // browsers will not set type as small as one pixel
  Object.assign(pen, {font: "20px system-ui, sans-serif", textAlign: align, textBaseline: "middle"});
  Object.assign(pen, {fillStyle: colour, strokeStyle: "#0d1117c0", lineWidth: 4});
  pen.strokeText(text, 0, 0);
  pen.fillText(text, 0, 0);
  pen.restore();
}

function line(pen, points, colour, width = 0.15) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  Object.assign(pen, {strokeStyle: colour, lineWidth: width}).stroke();
}

function ring(pen, [x, y], radius, colour, width = 0) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (width) Object.assign(pen, {strokeStyle: colour, lineWidth: width}).stroke();
  else Object.assign(pen, {fillStyle: colour}).fill();
}

// Draws a picture as large as fits. `at` turns shares of its width and height into a place.
function show(id, picture, smooth = true) {
  const {pen, w, h} = surface(id);
  const scale = Math.min(w / picture.width, h / picture.height);
  const wide = picture.width * scale, high = picture.height * scale;
  const at = (x, y) => [(w - wide) / 2 + x * wide, (h - high) / 2 + y * high];
  pen.beginPath();
  pen.roundRect(...at(0, 0), wide, high, 0.3);
  pen.clip();
  pen.imageSmoothingEnabled = smooth;
  pen.drawImage(picture, ...at(0, 0), wide, high);
  return {pen, at};
}

function box(pen, at, [left, top, right, bottom], colour, width) {
  const corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
  const points = corners.map((corner) => at(...corner));
  line(pen, points, "#000a", width + 0.14);
  line(pen, points, colour, width);
}

function roundStep(span) {
  const power = 10 ** Math.floor(Math.log10(span));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= span);
}

// One of the run's curves, as a trailing mean over `window` steps.
function chart(id, name, colour, {gain = 1, window = 0, least = 1, mark = null} = {}) {
  const {pen, w, h} = surface(id), {width, counts, [name]: means = []} = run.past.curves;
  const values = means.map((_, end) => {
    let sum = 0, steps = 0;
    for (let i = end; i >= 0 && (i === end || steps < window); i--) {
      sum += means[i] * counts[i];
      steps += counts[i];
    }
    return gain * sum / steps;
  });
  const rise = roundStep(Math.max(least, ...values) / 4);
  const top = rise * Math.ceil(Math.max(least, ...values) / rise);
  const stride = roundStep(Math.max(run.past.logged, 100) / 5);
  const last = stride * Math.ceil(Math.max(run.past.logged, 100) / stride);
  const at = (step, value) => [2.6 + (w - 4.2) * step / last, 0.5 + (h - 2.2) * (1 - value / top)];
  for (let value = 0; value < top + rise / 2; value += rise) {
    line(pen, [at(0, value), at(last, value)], RULE, 0.06);
    write(pen, String(+value.toPrecision(3)), 2.2, at(0, value)[1], DIM, "right");
  }
  for (let step = 0; step <= last; step += stride) {
    write(pen, step ? whole(step) : "step 0", at(step, 0)[0], h - 0.6, DIM, "center");
  }
  if (mark) {
    const [x, y] = at(mark.step, top), early = mark.step < 0.7 * last;
    line(pen, [at(mark.step, 0), [x, y]], DIM, 0.08);
    write(pen, mark.text, x + (early ? 0.4 : -0.4), y + 0.7, INK, early ? "left" : "right");
  }
  const points = values.map((value, i) => at(i * width + counts[i], value));
  if (!points.length) return 0;
  line(pen, points, colour, 0.2);
  pen.lineTo(points.at(-1)[0], at(0, 0)[1]);
  pen.lineTo(points[0][0], at(0, 0)[1]);
  Object.assign(pen, {fillStyle: colour + "26"}).fill();
  ring(pen, points.at(-1), 0.3, colour);
  return values.at(-1);
}

function drawHeader() {
  const {facts, status, past} = run, step = status.ended ? past.logged : status.step ?? 0;
  document.title = `curiobot ${facts.stack}`;
  $("stack").textContent = facts.stack;
  $("about").textContent = `${facts.preset} preset, ${facts.robot}`;
  $("count").textContent = whole(step);
  $("total").textContent = `of ${whole(facts.steps)} steps`;
  $("progress").value = step / facts.steps;
  $("state").textContent = status.ended ? "The run has ended"
    : status.step === undefined ? "Starting" : status.held || (status.paused ? "Paused" : "");
  $("pause").textContent = status.paused ? "Play" : "Pause";
  $("learning").textContent = status.learning === false ? "Learning off" : "Learning on";
  $("learning").setAttribute("aria-pressed", status.learning !== false);
  $("save").title = `Last saved at step ${whole(status.saved ?? 0)}`;
  $("step").hidden = $("speeds").hidden = facts.live;
  for (const button of document.querySelectorAll("nav button")) {
    button.disabled = Boolean(status.ended) || (button.id === "step" && !status.paused);
    if (button.value) button.setAttribute("aria-pressed", +button.value === status.speed);
  }
}

function redraw() {
  if (!run) return;
  drawHeader();
  draw();
}

const send = (name, value = "") => fetch(name, {method: "POST", body: String(value)}).catch(() => {});
$("pause").onclick = () => send("pause", !run?.status.paused);
$("step").onclick = () => send("step");
$("learning").onclick = () => send("learning", !run?.status.learning);
$("save").onclick = () => send("save");
for (const button of $("speeds").querySelectorAll("button")) {
  button.onclick = () => send("speed", button.value);
}
addEventListener("keydown", (event) => {
  const id = {" ": "pause", ArrowRight: "step"}[event.key];
  if (!id || (id === "pause" && event.target.matches("button:focus-visible"))) return;
  event.preventDefault();
  $(id).click();
});
addEventListener("click", (event) => event.detail && event.target.blur());
addEventListener("resize", redraw);

// Long polling: the next state is asked for once this one is drawn, so a slow page skips.
async function follow() {
  for (let number = 0, misses = 0; !run?.status.ended;) {
    let state;
    try {
      state = await (await fetch(`state?after=${number}`)).json();
    } catch {
      if (++misses >= 3 && run) run.status.ended = true;
      redraw();
      await new Promise((wake) => setTimeout(wake, 500));
      continue;
    }
    [number, misses] = [state.number, 0];
    state.signals = Object.assign({}, ...state.parts);
    const jpeg = state.signals.frame;
    state.frame = jpeg && await createImageBitmap(new Blob([bytes(jpeg)]));
    run?.frame?.close();
    run = state;
    redraw();
    await new Promise(requestAnimationFrame);  // which a hidden tab never gets, so it costs nothing
  }
}
addEventListener("load", follow);
