// Everything on the page is built here, where a string can only become text.

export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const nodeAddress = (name) => `#${new URLSearchParams({ node: name })}`;

export function nodeLink(name, className, ...children) {
  return Object.assign(el("a", className, ...children), { href: nodeAddress(name) });
}

export const tag = (kind, words = kind) => el("span", `tag ${kind}`, words);

export function bar(share) {
  const filled = el("i", "");
  filled.style.width = `${100 * share}%`;
  return el("span", "bar", filled);
}

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export function percent(share) {
  return share > 0 && share < 0.0995 ? `${(100 * share).toFixed(1)}%` : `${Math.round(100 * share)}%`;
}

// No prediction is certain.
export const risk = (share) => `${Math.round(100 * Math.min(share, 0.99))}%`;

export function duration(seconds) {
  const [size, unit] = [[86400, "days"], [3600, "hours"], [60, "min"]].find(([size]) => Math.abs(seconds) >= 1.65 * size) ?? [1, "s"];
  const amount = seconds / size;
  return `${Number(amount.toFixed(Math.abs(amount) < 10 ? 1 : 0))} ${unit}`;
}

export function stopwatch(milliseconds) {
  const seconds = Math.ceil(Math.abs(milliseconds) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

const timeOfDay = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const day = new Intl.DateTimeFormat("en-GB", { day: "2-digit", month: "short" });
const whole = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const dateAndTime = (when) => whole.format(new Date(when));

export function time(when, before = "") {
  return Object.assign(el("time", "", before, timeOfDay.format(new Date(when))), { dateTime: when, title: dateAndTime(when) });
}

export const dayAndTime = (when) => time(when, `${day.format(new Date(when))} `);
