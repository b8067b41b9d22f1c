// The machine: one canvas for each cabinet, because an element for each of 20,000 nodes is slow.
import { firstPlace, moved } from "./cursor.js";
import { show } from "./patch.js";
import { byId, count, el, risk } from "./text.js";

const shades = {
  healthy: "healthy", low: "risk from 2%", raised: "from 20%", high: "from 50%", alert: "alert",
  declining: "declining", failed: "failed", stopped: "stopped", booting: "booting", silenced: "silenced",
};
const hostsInGrid = 512;
const byName = new Intl.Collator("en", { numeric: true }).compare;

let laidOut = "";
let panels = [];
let states = new Map();
let declining = new Set();
let silenced = new Set();
let selected = "";
let cursor = null; // the keyboard's place

function shadeOf(name) {
  const state = states.get(name);
  if (state && state.condition !== "up") return state.condition;
  if (state?.alerted) return "alert";
  if (state?.risk >= 0.5) return "high";
  if (declining.has(name)) return "declining";
  if (!state) return silenced.has(name) ? "silenced" : "healthy";
  return state.risk >= 0.2 ? "raised" : "low";
}

function describe(name) {
  const state = states.get(name);
  const now = state && (state.condition !== "up" ? state.condition : `risk ${risk(state.risk)}`);
  return [now, state?.alerted && "alert open", declining.has(name) && "declining", silenced.has(name) && "silenced"].filter(Boolean).join(", ") || "healthy";
}

// A slot is a column, with its nodes one above the other. Chassis 0 is at the bottom, and narrow chassis stand in pairs.
function cabinetCells({ name, nodes }, pitch) {
  const least = name.startsWith("c") ? { chassis: 3, slot: 16, board: 1, node: 4 } : { chassis: 1, slot: 8, board: 1, node: 1 };
  const [chassis, slots, boards, perBoard] = Object.keys(least).map((key) => nodes.reduce((n, at) => Math.max(n, at[key] + 1), least[key]));
  const abreast = slots <= 8 && chassis > 1 ? 2 : 1;
  const [levels, rows, gap] = [Math.ceil(chassis / abreast), boards * perBoard, Math.ceil(pitch / 2)];
  const corner = (c) => [(c % abreast) * (slots * pitch + gap), (levels - 1 - Math.floor(c / abreast)) * (rows * pitch + gap)];
  return {
    width: abreast * (slots * pitch + gap) - gap,
    height: levels * (rows * pitch + gap) - gap,
    frames: Array.from({ length: chassis }, (_, c) => [...corner(c), slots * pitch - 1, rows * pitch - 1]),
    cells: nodes.map((at) => {
      const [x, y] = corner(at.chassis);
      return { name: at.name, x: x + at.slot * pitch, y: y + (at.board * perBoard + at.node) * pitch };
    }),
  };
}

function gridCells(names, pitch) {
  const columns = names.length > 192 ? 32 : 16;
  return {
    width: columns * pitch,
    height: Math.ceil(names.length / columns) * pitch,
    frames: [],
    cells: names.map((name, i) => ({ name, x: (i % columns) * pitch, y: Math.floor(i / columns) * pitch })),
  };
}

const choose = (cell) => byId("machine").dispatchEvent(new CustomEvent("choose", { detail: cell.name }));

function newPanel(title, shape, pitch) {
  const canvas = Object.assign(el("canvas", ""), { role: "img", ariaLabel: `${title}: ${count(shape.cells.length, "node")}` });
  Object.assign(canvas.style, { width: `${shape.width}px`, height: `${shape.height}px` });
  const cellAt = ({ offsetX, offsetY }) => shape.cells.find(({ x, y }) => offsetX >= x && offsetX < x + pitch && offsetY >= y && offsetY < y + pitch);
  canvas.addEventListener("mousemove", (event) => showTip(cellAt(event), event.pageX, event.pageY));
  canvas.addEventListener("mouseleave", () => showTip());
  canvas.addEventListener("click", (event) => cellAt(event) && choose(cellAt(event)));
  const badge = el("b", "");
  const figure = el("figure", "", el("figcaption", "", el("span", "", title), badge), canvas);
  return { ...shape, pitch, canvas, badge, figure, painted: "" };
}

function showTip(cell, x, y) {
  const tip = byId("tip");
  tip.hidden = !cell;
  if (!cell) return;
  show(tip, [el("b", "", cell.name), el("span", "", ` ${describe(cell.name)}`)]);
  Object.assign(tip.style, { left: `${Math.min(x + 14, innerWidth - tip.offsetWidth - 20)}px`, top: `${y + 14}px` });
}

const hasKeyboard = () => cursor && byId("machine").matches(":focus-visible");

function showCursor() {
  const { left, top } = cursor.panel.canvas.getBoundingClientRect();
  showTip(cursor.cell, scrollX + left + cursor.cell.x, scrollY + top + cursor.cell.y);
  show(byId("spoken"), [el("span", "", `${cursor.cell.name} ${describe(cursor.cell.name)}`)]);
}

function placeOf(name) {
  const named = (cell) => cell.name === name;
  const panel = panels.find(({ cells }) => cells.some(named));
  return panel && { panel, cell: panel.cells.find(named) };
}

function press(event) {
  if (!cursor || event.ctrlKey || event.metaKey || event.altKey) return;
  const opens = event.key === "Enter" || event.key === " ";
  const next = opens ? cursor : moved(event.key, cursor, panels, (name) => !["healthy", "silenced"].includes(shadeOf(name)));
  if (!next) return;
  event.preventDefault();
  cursor = next;
  if (opens) return choose(cursor.cell);
  cursor.panel.figure.scrollIntoView({ block: "nearest", inline: "nearest" });
  repaint();
}

// layOut takes the answer of api/v1/nodes.
export function layOut(machine) {
  const { cabinets, others, complete } = machine;
  const key = JSON.stringify(machine);
  if (key === laidOut) return;
  laidOut = key;
  const total = cabinets.reduce((n, cabinet) => n + cabinet.nodes.length, others.length);
  const pitch = total <= 1000 ? 13 : total <= 2500 ? 12 : total <= 8000 ? 7 : total <= 24000 ? 5 : 4;
  const row = (name) => name.split("-")[1] ?? "";
  cabinets.sort((a, b) => byName(row(a.name), row(b.name)) || byName(a.name, b.name));
  panels = cabinets.map((cabinet) => newPanel(cabinet.name, cabinetCells(cabinet, pitch), pitch));
  others.sort(byName);
  for (let i = 0; i < others.length; i += hostsInGrid) {
    const names = others.slice(i, i + hostsInGrid);
    const title = others.length > hostsInGrid ? `from ${names[0]}` : cabinets.length ? "other hosts" : "hosts";
    panels.push(newPanel(title, gridCells(names, pitch), pitch));
  }
  cursor = placeOf(cursor?.cell.name) ?? firstPlace(panels[0]);
  byId("machine").classList.toggle("dense", pitch < 12);
  byId("machine").replaceChildren(...(total ? panels.map((panel) => panel.figure) : [el("p", "empty", "Nodes appear here as they log.")]));
  byId("node-counts").textContent = `${complete ? "" : "only "}${count(total, "node")}${cabinets.length ? `, ${count(cabinets.length, "cabinet")}` : ""}`;
  byId("legend").replaceChildren(...Object.entries(shades).map(([shade, words]) => el("li", shade, words)));
}

// paint colours the nodes, and marks the chosen one.
export function paint({ notable, declining_nodes: names, silenced_nodes: quiet }, chosen) {
  silenced = new Set(quiet);
  [states, declining, selected] = [new Map(notable.map((state) => [state.name, state])), new Set(names), chosen];
  repaint();
}

// repaint touches only the cabinets that have changed.
function repaint() {
  const style = getComputedStyle(document.documentElement);
  const colours = Object.fromEntries([...Object.keys(shades), "frame", "ink"].map((name) => [name, style.getPropertyValue(`--${name}`)]));
  const outlined = hasKeyboard() ? cursor.cell.name : selected;
  for (const panel of panels) {
    const cellShades = panel.cells.map((cell) => shadeOf(cell.name));
    const marked = panel.cells.find((cell) => cell.name === outlined);
    const key = [devicePixelRatio, colours.ink, marked?.name, cellShades].join();
    if (key !== panel.painted) {
      panel.painted = key;
      draw(panel, cellShades, marked, colours);
    }
  }
  if (hasKeyboard()) showCursor();
}

function draw({ canvas, badge, figure, frames, cells, pitch, width, height }, cellShades, marked, colours) {
  const pixels = (length) => Math.round(length * devicePixelRatio);
  const box = (x, y, across, down) => [pixels(x), pixels(y), pixels(x + across) - pixels(x), pixels(y + down) - pixels(y)];
  const pen = Object.assign(canvas, { width: pixels(width), height: pixels(height) }).getContext("2d"); // which also clears it
  pen.fillStyle = colours.frame;
  frames.forEach((frame) => pen.fillRect(...box(...frame)));
  cells.forEach(({ x, y }, i) => {
    pen.fillStyle = colours[cellShades[i]];
    pen.fillRect(...box(x, y, pitch - 1, pitch - 1));
  });
  if (marked) {
    Object.assign(pen, { strokeStyle: colours.ink, lineWidth: pixels(2) });
    pen.strokeRect(...box(marked.x - 1, marked.y - 1, pitch + 1, pitch + 1));
  }
  const alerts = cellShades.filter((shade) => shade === "alert").length;
  Object.assign(badge, { textContent: alerts || "", title: count(alerts, "open alert") });
  figure.classList.toggle("alerted", alerts > 0);
}

// The ratio changes with the zoom, and when the window goes to another screen.
function followPixelRatio() {
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followPixelRatio, { once: true });
  repaint();
}

followPixelRatio();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
byId("machine").addEventListener("keydown", press);
byId("machine").addEventListener("focus", repaint);
byId("machine").addEventListener("blur", () => {
  showTip();
  repaint();
});
