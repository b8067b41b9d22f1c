// Polls the API, keeps the page current, and goes to the node that the address names.
import { showAlerts, showAtRisk, showDeclining, showRecent } from "./alerts.js";
import { ask } from "./api.js";
import { showBanners, showFeed, showFigures } from "./figures.js";
import { layOut, paint } from "./machine.js";
import { showNode } from "./node.js";
import { steadily } from "./patch.js";
import { showSteering, startSteering } from "./steering.js";
import { byId, dateAndTime, nodeAddress } from "./text.js";
import { showWatchlist } from "./watchlist.js";

const pollEvery = 2000;
const layOutEvery = 60_000; // also when the count of nodes is the same, since one may have come as another went

let status = null;
let answeredAt = 0;
let layout = { nodes: -1, at: 0, settled: true };
let rounds = 0;
let revealed = ""; // the node that the page has last gone to
let opener = null; // what had the focus before that

const asked = () => new URLSearchParams(location.hash.slice(1)).get("node") ?? "";

// The list may be a moment older than the count, so it is fetched once more after a change.
const isLaidOut = ({ nodes }) => nodes === layout.nodes && layout.settled && Date.now() - layout.at < layOutEvery;

async function refresh() {
  const [round, name] = [++rounds, asked()];
  const [latest, watchlist, steering, node] = await Promise.all([ask("status"), ask("watchlist"), ask("steering"), name ? ask(`node?${new URLSearchParams({ name })}`) : null]);
  const arrived = Date.now();
  const machine = isLaidOut(latest) ? null : await ask("nodes");
  if (round !== rounds) return; // a later one is under way
  [status, answeredAt] = [latest, arrived];
  document.title = status.open_alerts ? `(${status.open_alerts}) Forewarn` : "Forewarn";
  steadily(() => {
    document.body.className = "current";
    showBanners(status.problems, steering?.acting);
    showFigures(status);
    showDeclining(status);
    showAtRisk(status);
    showRecent(status);
    advance();
    if (machine) {
      layOut(machine);
      layout = { nodes: status.nodes, at: Date.now(), settled: status.nodes === layout.nodes };
    }
    paint(status, node?.name);
    showWatchlist(watchlist);
    showSteering(steering);
    showNode(name, node);
  });
  if (name !== revealed) reveal(name);
}

// reveal takes the screen and the focus to the node, or back when it is closed.
function reveal(name) {
  const panel = byId("node");
  if (name && !panel.contains(document.activeElement)) opener = document.activeElement;
  revealed = name;
  if (!name) return opener?.focus();
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

function advance() {
  const clock = Date.parse(status.clock) + Date.now() - answeredAt;
  showFeed(status, clock);
  showAlerts(status, clock);
}

function lost(error) {
  const title = error.status === 401 || error.status === 403 ? "Forewarn no longer lets this browser in" : "Forewarn does not answer";
  const age = answeredAt ? `What you see is from ${dateAndTime(answeredAt)}. ` : "";
  document.title = "No answer: Forewarn";
  steadily(() => {
    document.body.className = "stale";
    showBanners([{ kind: "no_answer", severity: "critical", title, detail: age + error.message }]);
  });
}

const update = () => refresh().catch(lost);

async function poll() {
  await update();
  setTimeout(poll, pollEvery);
}

function close(event) {
  event.preventDefault();
  history.pushState(null, "", location.pathname + location.search); // an empty fragment would scroll to the top
  byId("node").hidden = true;
  reveal("");
  update();
}

// Asking again for the node that is open changes no address, and must go to it all the same.
const revealAgain = (address) => asked() && address === location.hash && reveal(asked());

function open(name) {
  revealAgain(nodeAddress(name));
  location.assign(nodeAddress(name));
}

byId("search").addEventListener("keydown", ({ key, isComposing, target }) => {
  if (key === "Enter" && !isComposing && target.value.trim()) open(target.value.trim());
});
byId("machine").addEventListener("choose", ({ detail }) => open(detail));
document.addEventListener("click", ({ target }) => revealAgain(target.closest("a")?.hash));
byId("close").addEventListener("click", close);
byId("node").addEventListener("keydown", (event) => event.key === "Escape" && close(event));
addEventListener("hashchange", update);
setInterval(() => document.body.className === "current" && steadily(advance), 500);
startSteering(update);
poll();
