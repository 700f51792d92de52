// Can I stop? The estimated accuracy against the accuracy that is needed, what is left, and who did what.

import { addressOf } from "./address.js";
import { cardLink, eventNotes } from "./cards.js";
import { chart } from "./chart.js";
import { classTable } from "./class-table.js";
import { counted, faint, fill, html, number, percent } from "./dom.js";
import { get } from "./server.js";
import { team } from "./team.js";

const TARGETS = [0.7, 0.8, 0.85, 0.9, 0.95, 0.98];

export const load = () => get("team/progress");

export const render = (progress) => [
  html("div", { class: "column" }, accuracy(progress), remaining(progress)),
  html(
    "div",
    { class: "column" },
    html("section", { id: "by-class" }, html("h3", {}, "Classes"), classTable(progress.predicted)),
    html(
      "section",
      { id: "latest" },
      html("h3", {}, "Latest labels"),
      progress.events.map((event) => cardLink({ ...event, picture: false }, eventNotes(event))),
    ),
  ),
];

function verdict({ curve, confident, doubtful, unreachable }, target) {
  const now = curve.at(-1);
  if (!(confident + doubtful + unreachable)) return ["Yes.", "Every node has its label."];
  if (!now) return ["Too early to tell.", "An estimate needs a few random nodes."];
  if (2 * now.labels < team.labels)
    return ["Too early to tell.", `The last random node came at ${counted(now.labels, "label")}.`];
  const estimate = `Between ${percent(now.low)} and ${percent(now.high)} of the predictions are right.`;
  return [now.low >= target ? "Yes." : now.high < target ? "Not yet." : "Not sure yet.", estimate];
}

function accuracy(progress) {
  const { curve, checks, checks_skipped } = progress;
  const answer = html("div", { id: "answer" });
  const showAnswer = (target) => {
    const [short, long] = verdict(progress, target);
    fill(answer, html("p", {}, html("strong", {}, short), ` ${long}`), curve.length > 1 && chart(curve, target));
  };
  const target = Number(localStorage.getItem("target") ?? 0.9);
  const onchange = (event) => {
    localStorage.setItem("target", event.target.value);
    showAnswer(Number(event.target.value));
  };
  showAnswer(target);
  const options = TARGETS.map((value) => html("option", { value, selected: value === target }, percent(value)));
  return html(
    "section",
    { id: "accuracy" },
    html("h2", {}, "Can I stop?"),
    html("label", {}, "I need an accuracy of ", html("select", { onchange }, options)),
    answer,
    faint(
      curve.length
        ? `A 95% interval, from ${percent(curve.at(-1).accuracy)} right on the latest ${counted(curve.at(-1).checks, "random node")}. `
        : `${counted(checks, "random node")} so far. `,
      "Suggested nodes are the hard ones, so they do not count.",
      checks_skipped > 0 && ` Skipped, and so left out: ${counted(checks_skipped, "random node")}.`,
    ),
    html(
      "div",
      { class: "actions" },
      html("a", { class: "button", href: addressOf({ mode: "random" }) }, "Label random nodes to be surer"),
    ),
  );
}

function remaining({ confident, doubtful, unreachable }) {
  const parts = [
    [team.labels, "given", "#3b6fd4"],
    [confident, "confident", "#2f9e6e"],
    [doubtful, "doubtful", "#e5822a"],
    [unreachable, "reached by no label", "#9aa0ab"],
  ];
  return html(
    "section",
    { id: "remaining" },
    html("h3", {}, "Nodes"),
    html(
      "div",
      { class: "stack" },
      parts.map(([count, , colour]) => html("span", { "--colour": colour, "--count": count })),
    ),
    html(
      "div",
      { class: "actions" },
      parts.map(([count, words, colour]) =>
        html("span", { class: "chip", "--colour": colour }, `${number(count)} ${words}`),
      ),
    ),
    faint(
      "A prediction is doubtful below a probability of 80%.",
      team.skipped > 0 && ` Skipped: ${counted(team.skipped, "node")}, to be offered at the end.`,
    ),
  );
}
