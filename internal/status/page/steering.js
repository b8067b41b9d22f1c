// The controls: silences, verdicts on alerts and failures, stopping and resuming action, and the log of changes.
import { ask } from "./api.js";
import { keyed, show } from "./patch.js";
import { byId, dateAndTime, dayAndTime, el } from "./text.js";

const mostListed = 50;
const origins = { configuration: "in the configuration", scheduler: "reserved in the scheduler" };

let steering = { may_steer: false, verdicts: [] };
let refresh = async () => {};
const underWay = new Set();

// A button carries its request, since the page keeps old elements through an update and a handler would go stale.
function changeButton(words, method, path, body) {
  const button = Object.assign(el("button", "", words), { type: "button" });
  button.dataset.change = JSON.stringify({ method, path, body });
  return button;
}

const signed = ({ by, at, reason }) => [by && `by ${by}`, at && `at ${dateAndTime(at)}`].filter(Boolean).join(" ") + (reason ? `: ${reason}` : "");

// verdictControls are for a row of a timeline. A second press withdraws the verdict.
export function verdictControls(entry) {
  const onAlert = entry.kind === "firing";
  if (!onAlert && entry.kind !== "failed") return null;
  const given = steering.verdicts.find((v) => (onAlert ? v.id === entry.alert_id
    : v.verdict === "planned" && v.nodes.includes(entry.node) && Date.parse(v.failure) === Date.parse(entry.time)));
  const choice = (verdict, words) => {
    const chosen = given?.verdict === verdict;
    const about = onAlert ? { alert: entry.alert_id } : { node: entry.node, time: entry.time };
    const button = chosen ? changeButton(words, "DELETE", `verdicts/${encodeURIComponent(given.id)}`) : changeButton(words, "POST", "verdicts", { verdict, ...about });
    return Object.assign(button, { ariaPressed: chosen });
  };
  const choices = !steering.may_steer ? [] : onAlert ? [choice("right", "Alert was right"), choice("wrong", "Alert was wrong")] : [choice("planned", "It was planned")];
  return (given || steering.may_steer) && el("p", "controls", ...choices, given && el("span", "muted", `Marked ${given.verdict} ${signed(given)}`));
}

// silenceControl leads from a node to the form, with its name filled in.
export function silenceControl(name) {
  const button = Object.assign(el("button", "", "Silence…"), { type: "button" });
  button.dataset.silence = name;
  return steering.may_steer && button;
}

function showActing({ acting, may_steer: maySteer }) {
  const state = acting.stopped ? `Acting is stopped ${signed(acting) || `by the file ${acting.stop_file}`}`
    : !acting.configured ? "Nothing is set to drain nodes, signal jobs or change weights."
      : acting.dry_run ? "Acting is a dry run: it is only logged." : "Forewarn acts on its alerts.";
  const button = changeButton(acting.stopped ? "Resume acting" : "Stop acting", "POST", "acting", { stopped: !acting.stopped });
  show(byId("acting"), [el("span", "", state), maySteer && button]);
}

function silenceRow(silence) {
  const nodes = silence.nodes.join(", ");
  const end = changeButton("End", "DELETE", `silences/${encodeURIComponent(silence.id)}`);
  const ahead = Date.parse(silence.from) > Date.now();
  return keyed(silence.id ?? `${nodes} ${silence.from}`, el("li", "",
    el("div", "", el("b", "name", nodes), ahead && ` from ${dateAndTime(silence.from)}`, silence.until && ` until ${dateAndTime(silence.until)}`,
      el("p", "muted", origins[silence.origin] ?? "", signed({ by: silence.by, reason: silence.reason }))),
    steering.may_steer && silence.id && Object.assign(end, { ariaLabel: `End the silence of ${nodes}` })));
}

function changeRow({ what, by, at, reason }) {
  return keyed(`${at} ${what}`, el("li", "", dayAndTime(at), el("div", "", el("b", "", by), ` ${what}`, reason && el("p", "muted", reason))));
}

// showSteering takes the answer of api/v1/steering.
export function showSteering(answer) {
  byId("steering").hidden = !answer;
  if (!answer) return;
  steering = answer;
  const { asker, may_steer: maySteer, silences, changes } = steering;
  show(byId("asker"), [el("span", "", maySteer ? `as ${asker}` : "read only")]);
  byId("read-only").hidden = maySteer;
  byId("silence").hidden = !maySteer;
  showActing(steering);
  show(byId("silences"), silences.length ? silences.map(silenceRow) : [el("li", "empty", "No node is silenced.")]);
  show(byId("changes"), changes.length ? changes.slice(0, mostListed).map(changeRow) : [el("li", "empty", "None.")]);
}

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).trim()}.`;

// send reports whether the change was made. Its outcome stays in sight until it is dismissed or another follows.
async function send(change) {
  if (underWay.has(change)) return false;
  underWay.add(change);
  const { method, path, body } = JSON.parse(change);
  const reply = await ask(path, method, body).catch((error) => ({ error: error.status ? error.message : `no answer came, so it may not have been done: ${error.message}` }));
  byId("outcome-text").textContent = [reply.error, reply.done, reply.warning].filter(Boolean).map(sentence).join(" ");
  byId("outcome").className = reply.error ? "banner critical" : reply.warning ? "banner" : "banner done";
  await refresh();
  underWay.delete(change);
  return !reply.error;
}

// startSteering takes what brings the page up to date after a change.
export function startSteering(afterChange) {
  refresh = afterChange;
  const { nodes, for: length, reason } = byId("silence").elements;
  document.addEventListener("click", ({ target, detail: clicks }) => {
    const { change, silence } = target.closest("button")?.dataset ?? {};
    if (change && clicks < 2) send(change); // the second click of two would undo the first
    if (silence) {
      nodes.value = silence;
      nodes.focus();
    }
  });
  byId("silence").addEventListener("submit", async (event) => {
    event.preventDefault();
    const patterns = nodes.value.match(/(?:\[[^\]]*\]|[^\s,])+/g) ?? []; // a comma within brackets is part of a range
    const body = { nodes: patterns, for: length.value.trim(), reason: reason.value.trim() };
    if (await send(JSON.stringify({ method: "POST", path: "silences", body }))) nodes.value = reason.value = "";
  });
  byId("dismiss").addEventListener("click", () => {
    byId("outcome").className = byId("outcome-text").textContent = "";
  });
}
