// The classes with their counts, and the place to change a key or a colour.

import { addressOf } from "./address.js";
import { button, html, number, same } from "./dom.js";
import { showAgain } from "./navigation.js";
import { write } from "./server.js";
import { run } from "./tasks.js";
import { team } from "./team.js";

export function classTable(predicted) {
  const row = ({ label, key, colour, given }) => {
    const change = (fields) =>
      run(async (current) => {
        await write("team/class", { label, ...fields });
        await showAgain(current);
      });
    const input = (field, attributes) =>
      html("input", {
        ...attributes,
        "aria-label": `The ${field} of ${label}`,
        onchange: ({ target }) => change({ [field]: target.value.toLowerCase() }),
      });
    const contents = [
      input("colour", { type: "color", value: colour }),
      input("key", { class: "key", value: key, maxlength: 1 }),
      html("span", { class: "name", title: label }, `${label}`),
      number(given),
      number(predicted.find(([other]) => same(other, label))?.[1] ?? 0),
      given
        ? html("a", { href: addressOf({ seek: label }) }, "Seek")
        : !team.classes_fixed && button({ onclick: () => change({ remove: true }) }, "Remove"),
    ];
    return html(
      "tr",
      {},
      contents.map((content) => html("td", {}, content)),
    );
  };
  const headers = ["", "Key", "Class", "Given", "Predicted", ""].map((header) => html("th", {}, header));
  return html("table", {}, html("tr", {}, headers), team.classes.map(row));
}
