// The lists beside the map: open alerts, nodes at risk with none, and what has happened lately.
import { keyed, show } from "./patch.js";
import { bar, byId, dayAndTime, el, nodeLink, number, risk, stopwatch, tag } from "./text.js";

const mostAtRisk = 200;

const more = (listed, all) => all > listed.length && el("p", "empty", `And ${number(all - listed.length)} more.`);

function alertCard(alert, clock) {
  const advice = alert.drained ? "drained" : alert.action === "none" ? "no action fits" : alert.action;
  const [raised, expected, expires] = [alert.raised, alert.expected, alert.expires].map(Date.parse);
  const overdue = clock > expected;
  const caption = !overdue ? "to likely failure" : clock < expires ? `overdue, expires in ${stopwatch(expires - clock)}` : "overdue, awaiting logs";
  const then = Math.abs(alert.risk - alert.risk_now) >= 0.05 ? ` (${risk(alert.risk)} when raised)` : "";
  const card = nodeLink(alert.node, overdue ? "alert-card overdue" : "alert-card",
    el("div", "", el("b", "name", alert.node), el("p", "", el("span", "", `${risk(alert.risk_now)} likely${then}`), el("span", "", ` · ${alert.failure_class} · ${advice}${alert.silenced ? " · silenced" : ""}`))),
    el("div", "countdown", el("b", "", (overdue ? "+" : "") + stopwatch(expected - clock)), el("p", "", caption)),
    bar(overdue ? 0 : Math.min(1, (expected - clock) / (expected - raised))));
  return keyed(alert.id, Object.assign(card, { title: `When raised: ${alert.message}` }));
}

// showAlerts counts down from a time in the logs.
export function showAlerts({ alerts, open_alerts: open }, clock) {
  show(byId("alerts"), [...alerts.map((alert) => alertCard(alert, clock)), open === 0 && el("p", "empty", "None."), more(alerts, open)]);
}

function decliningCard(alert) {
  const by = Date.parse(alert.raised) + 1000 * alert.within_seconds;
  return keyed(alert.id, nodeLink(alert.node, "declining-card",
    el("b", "name", alert.node),
    el("p", "", `${risk(alert.risk)} likely, when raised, to fail by `, dayAndTime(new Date(by).toISOString()), alert.drained && " · drained", alert.silenced && " · silenced"),
    el("p", "muted", alert.reason)));
}

// The section is hidden while it is empty, since many models do not look days ahead.
export function showDeclining({ declining_alerts: alerts, open_declining_alerts: open }) {
  byId("declining").parentElement.hidden = open === 0;
  show(byId("declining"), [...alerts.map(decliningCard), more(alerts, open)]);
}

export const atRisk = (notable) => notable.filter((node) => node.condition === "up" && !node.alerted);

export function showAtRisk({ notable }) {
  const all = atRisk(notable).sort((a, b) => b.risk - a.risk || a.name.localeCompare(b.name));
  const rows = all.slice(0, mostAtRisk).map((node) => keyed(node.name, nodeLink(node.name, "at-risk", el("span", "name", node.name), bar(node.risk), el("b", "", risk(node.risk)))));
  show(byId("at-risk"), [...rows, !all.length && el("p", "empty", "None."), more(rows, all.length)]);
}

export function showRecent({ recent }) {
  const row = (entry) => {
    const words = entry.kind !== "failed" ? entry.kind : entry.unwarned ? "no alert" : "failed";
    const link = nodeLink(entry.node, "outcome", dayAndTime(entry.time), el("span", "name", entry.node), el("span", "muted", entry.failure_class), tag(entry.kind, words));
    return keyed(entry.key, Object.assign(link, { title: entry.message }));
  };
  show(byId("recent"), recent.length ? recent.map(row) : [el("p", "empty", "No ended alert or failure is on record.")]);
}
