// The nodes that are likeliest to fail within a day.
import { keyed, show } from "./patch.js";
import { byId, count, el, nodeLink, percent, tag, time } from "./text.js";

const listed = 10;

function row(entry) {
  const state = entry.down ? tag("failed", "down") : entry.steered ? tag("booting", "steered") : el("span", "");
  return keyed(entry.node, nodeLink(entry.node, "watched", el("span", "name", entry.node), el("b", "", entry.risk), state,
    el("p", "", entry.part && !entry.reason.toLowerCase().startsWith(entry.part.toLowerCase()) && el("b", "", `${entry.part}. `), entry.reason)));
}

const chance = (risk) => (risk < 0.001 ? "<0.1%" : percent(Math.min(risk, 0.99)));

// showWatchlist takes the answer of api/v1/watchlist.
export function showWatchlist({ at, entries, failures, average_risk: average }) {
  const top = entries.slice(0, listed).map((entry) => ({ ...entry, risk: chance(entry.risk) }));
  const basis = `risk of failing within 24 hours${top.length ? ` · average ${chance(average)} · from ${count(failures, "past failure")} · as of ${time(at).textContent}` : ""}`;
  show(byId("watch-basis"), [el("span", "", basis)]);
  show(byId("watchlist"), top.length ? top.map(row) : [el("p", "empty", "No node stands out.")]);
}
