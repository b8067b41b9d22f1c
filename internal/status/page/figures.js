// The top of the page: banners, the state of the feed, and the live score beside training's.
import { atRisk } from "./alerts.js";
import { keyed, show } from "./patch.js";
import { byId, count, dateAndTime, duration, el, number, percent } from "./text.js";

export function showBanners(problems, acting) {
  const stopped = { kind: "acting_stopped", severity: "warning", title: "Acting is stopped", detail: "Alerts go on, and nothing is drained until someone resumes it." };
  const all = acting?.stopped && !problems.some((p) => p.kind === stopped.kind) ? [...problems, stopped] : problems;
  show(byId("banners"), all.map((p) => keyed(p.kind, el("p", `banner ${p.severity} ${p.kind}`, el("b", "", `${p.title}. `), p.detail))));
}

export function showFeed({ lines, unparsed_lines: unparsed, lag_seconds: lag, silence_seconds: silence, model }, clock) {
  const facts = [
    dateAndTime(clock),
    count(lines, "line") + (unparsed ? `, ${number(unparsed)} unparsed` : ""),
    lag !== null && `lag ${duration(lag)}`,
    silence > 60 && el("b", "", `no line for ${duration(silence)}`),
    model ? `model ${model.id}` : "no model",
  ];
  show(byId("feed"), facts.filter(Boolean).map((fact) => el("span", "", fact)));
}

// fallsShort reports whether a share of so many trials is lower than training's by more than chance and a margin.
function fallsShort(share, trials, expected) {
  return trials >= 10 && share < expected - Math.max(0.15, 2 * Math.sqrt((expected * (1 - expected)) / trials));
}

export function showFigures({ open_alerts: open, notable, live, backtest: training }) {
  const known = (value, format) => (value === null ? "–" : format(value));
  const against = (key, format) => (training ? `in training ${format(training[key])}` : "no figure from training");
  const score = (title, key, trials, noun, aside = "") => ({
    title, value: known(live[key], percent), note: `${number(live.caught)} of ${count(trials, noun)}${aside}`, expected: against(key, percent),
    bad: training && fallsShort(live[key], trials, training[key]),
  });
  const also = (n, words) => (n ? `, ${number(n)} ${words}` : "");
  const inCondition = (condition) => notable.filter((node) => node.condition === condition).length;
  const declines = live.declining.right + live.declining.wrong;
  const tiles = [
    { title: "Open alerts", value: number(open), bad: open > 0, note: `${count(atRisk(notable).length, "more node")} at some risk` },
    { title: "Failed nodes", value: number(inCondition("failed")), note: `${number(inCondition("stopped"))} stopped · ${number(inCondition("booting"))} booting` },
    score("Live precision", "precision", live.caught + live.false_alarms, "alert"),
    score("Live recall", "recall", live.failures, "failure", also(live.unproven, "unproven") + also(live.unsettled_failures, "not judged yet")),
    { title: "Median warning", value: known(live.median_lead_seconds, duration), note: against("median_lead_seconds", duration) },
    declines > 0 && { title: "Days ahead", value: percent(live.declining.right / declines), note: `right in ${number(live.declining.right)} of ${count(declines, "declining alert")}` },
    { title: "Unknown phrases", value: known(live.unknown_phrase_share, percent), note: "of lines, last 24 hours" },
  ].filter(Boolean);
  const caveat = training && " Figures from training are optimistic: the threshold was chosen on the same logs.";
  show(byId("figures-basis"), [el("span", "", `Live figures count from ${dateAndTime(live.since)}, when this model began to serve.`, caveat)]);
  show(byId("figures"), tiles.map((t) => el("div", t.bad ? "bad" : "", el("dt", "", t.title), el("dd", "value", t.value), el("dd", "muted", t.note), t.expected && el("dd", "muted", t.expected))));
}
