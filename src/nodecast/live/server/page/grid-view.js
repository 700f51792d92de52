// Many confident predictions of one class, to confirm at once.

import { addressOf, atNode, classNamed } from "./address.js";
import { cardName, cells, picture } from "./cards.js";
import { button, counted, faint, fill, html, number, percent, same, shortened } from "./dom.js";
import { reserve } from "./server.js";
import { take } from "./steps.js";
import { chip } from "./team.js";

const placeOf = (label) => ({ view: "grid", class: label ?? undefined });

export async function load(place) {
  const grid = await reserve("team/grid", { label: place.class === undefined ? null : classNamed(place.class) });
  return { ...grid, place: placeOf(grid.tiles.length ? grid.label : place.class) };
}

export function render({ label, tiles, confident, place }) {
  const tabs = confident
    .filter(([other, count]) => count || same(other, label))
    .map(([other, count]) =>
      html(
        "a",
        { class: "button", href: addressOf(placeOf(other)), "aria-current": same(other, label) && "true" },
        chip(other),
        faint(number(count)),
      ),
    );
  const classes = html("div", { class: "actions" }, tabs);
  if (!tiles.length)
    return html(
      "section",
      {},
      classes,
      html("p", { id: "done" }, "No confident prediction is left here. Label more nodes first."),
    );

  const boxes = tiles.map(() => html("input", { type: "checkbox", checked: true, onchange: count }));
  const ticked = (wanted) => tiles.filter((_, at) => boxes[at].checked === wanted).map(({ node }) => node);
  const confirm = button({ id: "confirm", class: "primary", onclick: save });
  function count() {
    fill(
      confirm,
      `Label ${number(ticked(true).length)} as ${shortened(label, 24)}`,
      ticked(false).length > 0 && `, skip ${ticked(false).length}`,
    );
  }
  function save() {
    const changes = ticked(true).map((node) => ({ node, was: null, label }));
    take({
      changes,
      marks: { skipped: ticked(false) },
      text: `${counted(changes.length, "node")} as ${label}`,
      next: place,
    });
  }
  const tile = (card, at) =>
    html(
      "label",
      { class: "tile" },
      picture(card),
      cardName(card),
      cells(card.details),
      html(
        "span",
        { class: "actions" },
        boxes[at],
        faint(percent(card.confidence)),
        html("a", { href: addressOf(atNode(card.node)) }, "Open"),
      ),
    );
  count();
  return [
    html(
      "section",
      {},
      html("h2", {}, `Are these all ${shortened(label, 60)}?`),
      faint(
        "Untick any that is not, or that you cannot tell. Those are skipped. Then confirm, at the end of the list.",
      ),
      classes,
    ),
    html("div", { id: "tiles" }, tiles.map(tile)),
    html("div", { class: "actions" }, confirm),
  ];
}
