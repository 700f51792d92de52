// One node: what it is, how it came up, its neighbours, and the reasons for its prediction.

import { addressOf, atNode, classNamed } from "./address.js";
import { cardLink, cells, eventNotes, nameOf, picture } from "./cards.js";
import { choice } from "./choice.js";
import { counted, faint, html, number, percent, shortened } from "./dom.js";
import { drawing } from "./drawing.js";
import { go } from "./navigation.js";
import { reasons } from "./reasons.js";
import { reserve } from "./server.js";
import { chip, classOf, team } from "./team.js";

const SOURCES = {
  random: "Drawn at random, to measure the accuracy. Please check it with care.",
  skipped: "Only skipped nodes are left. This one was skipped longest ago.",
};

export async function load(place, source) {
  let { node } = place;
  if (node === undefined) {
    const seek = place.seek === undefined ? null : classNamed(place.seek);
    const next = await reserve("team/next", { random: place.mode === "random", seek });
    if (next.node === null) return { place, held: next.held };
    ({ node, source } = next);
  }
  return { place: atNode(node, place), source, report: await reserve("team/open", { node }) };
}

export function render(data) {
  const { report, place, held } = data;
  if (!report) return done(held, place);
  return [
    html("div", { class: "column" }, subject(data), neighbourhood(report)),
    html(
      "div",
      { class: "column" },
      modes(place),
      choice(data),
      report.status === "predicted" && reasons(report),
      history(report),
    ),
  ];
}

function done(held, place) {
  const text = held
    ? `Others are working on the last ${counted(held, "node")}.`
    : "No node is left to label. Search for one to change it, or export the result.";
  return html(
    "section",
    { id: "done" },
    html("p", {}, text),
    held > 0 && html("a", { class: "button", href: addressOf(place) }, "Look again"),
  );
}

function modes(place) {
  const seeking = team.classes
    .filter(({ given }) => given)
    .map(({ label }) => [`Likely ${shortened(label)}`, { seek: `${label}` }]);
  const options = [["Those that teach most", {}], ["Random, to measure accuracy", { mode: "random" }], ...seeking];
  const onchange = ({ target }) => {
    target.blur();
    go(options[target.selectedIndex][1]);
  };
  const option = ([text, { mode, seek }]) =>
    html("option", { selected: mode === place.mode && seek === place.seek }, text);
  const sought = place.seek !== undefined && classOf(classNamed(place.seek));
  return html(
    "label",
    { id: "modes" },
    "Next nodes",
    html("select", { onchange }, options.map(option)),
    sought && faint(`${number(sought.given)} found`),
  );
}

function subject({ report, source }) {
  const others = [...new Set(report.holders.map((name) => name ?? "Somebody else"))];
  return html(
    "section",
    { id: "subject" },
    source in SOURCES && html("p", { id: "source", class: "note" }, SOURCES[source]),
    others.length > 0 && html("p", { id: "holders", class: "note" }, `Also open for: ${others.join(", ")}`),
    html("h2", { id: "title" }, nameOf(report)),
    html("p", { id: "node", class: "faint", hidden: report.title === null }, `${report.node}`),
    (report.picture || report.details.length > 0) &&
      html("div", { id: "details" }, picture(report), cells(report.details)),
  );
}

function neighbourhood(report) {
  const { degree, neighbours } = report;
  const notes = ({ label, status, confidence }) => [
    chip(label),
    status !== "unreachable" && faint(status === "given" ? status : percent(confidence)),
  ];
  return html(
    "section",
    { id: "neighbours" },
    html(
      "h3",
      {},
      counted(degree, "neighbour"),
      degree > neighbours.length && `, of which the closest ${neighbours.length}`,
    ),
    degree > 0 &&
      html("figure", {}, drawing(report), faint("Filled: given. Ringed: predicted. Grey: no label reaches it.")),
    neighbours.map((card) => cardLink(card, notes(card))),
  );
}

function history(report) {
  const rows = report.history.map((event) => html("div", { class: "card" }, eventNotes(event)));
  return rows.length > 0 && html("section", { id: "history" }, html("h3", {}, "History"), rows);
}
