// A node in a list: its picture and its title, as a link to its address.

import { addressOf, atNode } from "./address.js";
import { faint, html, when } from "./dom.js";
import { get } from "./server.js";
import { chip } from "./team.js";

export const nameOf = ({ node, title }) => title ?? `${node}`;

// It is fetched by script, since an image's own request would lack the token.
export function picture(card) {
  if (!card.picture) return null;
  const done = () => URL.revokeObjectURL(image.src);
  const image = html("img", { alt: "", onload: done, onerror: done });
  get("picture", { id: card.node }, { priority: "low" }).then(
    (blob) => (image.src = URL.createObjectURL(blob)),
    () => (image.alt = "No picture"),
  );
  return image;
}

export const cardName = (card) =>
  html(
    "span",
    { class: "name", title: nameOf(card) },
    nameOf(card),
    card.title !== null && html("small", {}, ` ${card.node}`),
  );

export const cardLink = (card, ...notes) =>
  html("a", { class: "card", href: addressOf(atNode(card.node)) }, picture(card), cardName(card), ...notes);

export const cells = (details) =>
  details.length > 0 &&
  html(
    "dl",
    {},
    details.flatMap(([header, cell]) => [html("dt", {}, header), html("dd", {}, cell)]),
  );

export const eventNotes = ({ label, by, time }) => [chip(label), faint([by, when(time)].filter(Boolean).join(", "))];
