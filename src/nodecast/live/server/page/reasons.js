// Why a node has its prediction: the labels nearby and, on request, the features and relations.

import { cardLink } from "./cards.js";
import { faint, fill, html, percent } from "./dom.js";
import { get } from "./server.js";
import { chip, colour } from "./team.js";

let wanted = false; // once opened, it stays open from node to node

const bar = (label, share, content) =>
  html("div", { class: "bar", "--colour": colour(label), "--share": percent(share) }, content);

export function reasons(report) {
  const lead = report.reasons.length
    ? "The labels that random walks from here meet first:"
    : "No label is near, so the prediction rests on other evidence.";
  const row = (card) => bar(card.label, card.share, cardLink(card, chip(card.label), faint(percent(card.share))));
  return html(
    "section",
    { id: "reasons" },
    html("h3", {}, "Why"),
    report.has_evidence && evidence(report),
    faint(lead),
    report.reasons.map(row),
  );
}

// It takes every node's prediction, so the view does not wait for it.
function evidence({ node, label }) {
  const list = html("div", { id: "evidence" }, faint("Weighing them…"));
  const row = ({ words, share }) =>
    bar(label, share, html("div", { class: "card" }, html("span", { class: "name" }, words), faint(percent(share))));
  const ontoggle = async ({ target }) => {
    if (!(wanted = target.open)) return;
    try {
      const { evidence } = await get("team/evidence", { id: node });
      fill(list, evidence.length ? evidence.map(row) : faint("None has much of a say here."));
    } catch (error) {
      fill(list, faint(error.message));
    }
  };
  return html("details", { open: wanted, ontoggle }, html("summary", {}, "Features and relations"), list);
}
