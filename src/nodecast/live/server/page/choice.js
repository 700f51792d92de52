// The prediction for one node, and the controls that label it.

import { addressOf, atNode } from "./address.js";
import { nameOf } from "./cards.js";
import { button, faint, html, percent, same, shortened } from "./dom.js";
import { classField } from "./naming.js";
import { take } from "./steps.js";
import { team } from "./team.js";

const IN_VIEW = 6; // up to so many classes keep their places; more are sorted by probability

export function choice({ report, place, source }) {
  const { node, label: shown, status, confidence } = report;
  const [name, next] = [shortened(nameOf(report)), atNode(undefined, place)];
  const was = status === "given" ? shown : null;
  const check = source === "random" && was === null ? { checked: Object.fromEntries([[node, shown]]) } : {};
  const give = (label) => take({ changes: [{ node, was, label }], marks: check, text: `${name} is ${label}`, next });
  const skip = () => take({ changes: [], marks: { skipped: [node], ...check }, text: `skipped ${name}`, next });
  const retract = () => take({ changes: [{ node, was, label: null }], text: `${name} has no label`, next: place });

  const shareOf = ({ label }) => report.probabilities.find((entry) => same(entry.label, label))?.share ?? 0;
  const classes =
    team.classes.length > IN_VIEW ? team.classes.toSorted((a, b) => shareOf(b) - shareOf(a)) : team.classes;
  const row = (known) =>
    button(
      {
        class: "row",
        title: known.label,
        "data-key": known.key,
        "--colour": known.colour,
        "--share": percent(shareOf(known)),
        onclick: () => give(known.label),
      },
      html("kbd", {}, known.key),
      html("span", { class: "chip name" }, `${known.label}`),
      faint(percent(shareOf(known))),
    );
  const verdict = {
    given: `Given: ${shortened(shown, 60)}`,
    predicted: `Predicted: ${shortened(shown, 60)} (${percent(confidence)})`,
    unreachable: classes.length ? "No label reaches this node yet" : "Type the first class",
  }[status];
  const action = (id, key, onclick, caption, look) =>
    button({ id, "data-key": key, onclick, class: look }, `${caption} `, html("kbd", {}, key));

  return html(
    "section",
    { id: "choice" },
    html("h3", { id: "verdict" }, verdict),
    html(
      "div",
      { class: "actions" },
      status === "predicted" && action("accept", "Enter", () => give(shown), "Accept", "primary"),
      status === "given"
        ? html(
            "a",
            { id: "skip", class: "button", "data-key": "s", href: addressOf(next) },
            "Next ",
            html("kbd", {}, "s"),
          )
        : action("skip", "s", skip, "Skip"),
      status === "given" && action("retract", "x", retract, "Remove label"),
    ),
    classes.length > 0 && html("div", { id: "classes" }, classes.map(row)),
    classField(give),
  );
}
