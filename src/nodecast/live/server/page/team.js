// What the store says of itself and its classes. It comes anew with every view; the tab keeps none of its own.

import { $, counted, html, same } from "./dom.js";
import { session } from "./server.js";

const GREY = "#9aa0ab";

export const team = { classes: [] };

export function setTeam(overview) {
  Object.assign(team, overview);
  session.store = team.store;
  const method = team.exact ? team.method : `${team.method} (approximate)`;
  $("summary").textContent =
    `${team.name} · ${counted(team.labels, "label")} on ${counted(team.nodes, "node")} · ${method}`;
}

export const classOf = (label) => team.classes.find((known) => same(known.label, label));
export const colour = (label) => classOf(label)?.colour ?? GREY;

export const chip = (label) =>
  html("span", { class: "chip", title: label ?? undefined, "--colour": colour(label) }, `${label ?? "no label"}`);
