// One node: how it stands, and its timeline.
import { keyed, show } from "./patch.js";
import { silenceControl, verdictControls } from "./steering.js";
import { bar, byId, count, dayAndTime, el, number, risk, tag, time } from "./text.js";

const labels = { firing: "alert", line: "log" };

const logLine = (message, note) => el("div", "", el("code", "", message || "Its line was not kept."), note && el("em", "", note));

function evidenceTable(evidence) {
  const rows = evidence.flatMap((line) => [
    time(line.time), logLine(line.message, line.count > 1 && ` first of ${number(line.count)}`),
    bar(line.contribution), el("span", "points", Math.round(100 * line.contribution)),
  ]);
  return el("div", "evidence", el("p", "", `Raised by ${count(evidence.length, "line")}`), el("p", "", "points of risk"), ...rows);
}

function timelineRow(entry) {
  const quoted = entry.kind === "line" || entry.kind === "failed";
  const repeats = entry.count > 1 && ` ×${number(entry.count)} since ${time(entry.first_time).textContent}`;
  return keyed(entry.key, el("li", entry.kind === "line" ? "quoted" : "", dayAndTime(entry.time),
    entry.declining && entry.kind === "firing" ? tag("declining") : tag(entry.kind, labels[entry.kind]),
    el("div", "", quoted ? logLine(entry.message, repeats) : el("p", "", entry.message), entry.evidence && evidenceTable(entry.evidence), verdictControls(entry))));
}

// showNode takes the answer of api/v1/node, or null for a name that is not known.
export function showNode(name, node) {
  byId("node").hidden = !name;
  const facts = node ? [node.nid !== null && `nid ${node.nid}`, node.condition, node.condition === "up" && `risk now ${risk(node.risk)}`, node.declining_alert && "declining over days"] : [];
  show(byId("node-name"), [el("span", "name", node?.name ?? name), el("small", "", facts.filter(Boolean).join(" · "))]);
  show(byId("node-controls"), [node && silenceControl(node.name)]);
  const empty = el("li", "empty", node ? "It has lately logged nothing that the model reads." : "No line has come from or named this node.");
  show(byId("timeline"), [keyed(name, el("ol", "timeline", ...(node?.timeline.length ? node.timeline.map(timelineRow) : [empty])))]);
}
