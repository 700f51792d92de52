// Labels that the others contradict, each to keep or to change.

import { cardLink, cells, nameOf } from "./cards.js";
import { button, faint, html, percent, shortened } from "./dom.js";
import { showAgain } from "./navigation.js";
import { get } from "./server.js";
import { take } from "./steps.js";
import { chip } from "./team.js";

export const load = () => get("team/suspects");

export function render({ suspects }) {
  const lead = suspects.length
    ? "Each was predicted from the other labels, which say otherwise. Many will be right all the same."
    : "None is left to review.";
  return [html("section", {}, html("h2", {}, "Suspect labels"), faint(lead)), ...suspects.map(row)];
}

function row(suspect) {
  const { node, label: was, predicted, by } = suspect;
  // Finding suspects takes many fits, so the list is worked through before it is made anew.
  const next = (current) =>
    document.querySelectorAll(".suspect").length > 1 ? element.remove() : current() && showAgain(current);
  const settle = (label) => () =>
    take({
      changes: [{ node, was, label }],
      marks: { reviewed: [node] },
      text: `${shortened(nameOf(suspect))} is ${label}`,
      next,
    });
  const element = html(
    "section",
    { class: "suspect" },
    cardLink(suspect),
    cells(suspect.details),
    faint(
      `Labelled ${shortened(was)}${by ? ` by ${by}` : ""}, which the others make ${percent(suspect.confidence)} likely.`,
    ),
    html(
      "div",
      { class: "actions" },
      button({ onclick: settle(was) }, "Keep ", chip(was)),
      button({ onclick: settle(predicted) }, "Change to ", chip(predicted)),
    ),
  );
  return element;
}
