// The field in which a class is typed. A name that differs from a known one only in case or spacing is asked about.

import { button, fill, form, html, shortened } from "./dom.js";
import { busy } from "./tasks.js";
import { team } from "./team.js";

const folded = (name) =>
  `${name}`
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .replace(/\.$/, "");

// One field serves every node, so that its text and its focus outlast a view.
const field = html("input", {
  id: "class-name",
  "aria-label": "Type a class",
  autocomplete: "off",
  autocapitalize: "off",
  list: "known",
});
const known = html("datalist", { id: "known" });
const offer = html("div", { id: "offer", role: "alert" });
const element = form({ id: "new-class" }, submit, field, known, html("button", {}, "Label"), offer);
let give = null;

field.addEventListener("input", () => fill(offer));

export function classField(giveLabel) {
  give = giveLabel;
  field.placeholder = `${team.classes_fixed || team.classes.length > 8 ? "Type a class" : "New class"}  ( n )`;
  fill(
    known,
    team.classes.map(({ label }) => html("option", {}, `${label}`)),
  );
  fill(offer);
  if (document.activeElement === field) queueMicrotask(() => field.focus({ preventScroll: true })); // moving it blurs it
  return element;
}

function submit() {
  const name = field.value.trim();
  if (!name || busy()) return;
  const labels = team.classes.map(({ label }) => label);
  const [exact, like] = [
    labels.find((label) => `${label}` === name),
    labels.find((label) => folded(label) === folded(name)),
  ];
  if (exact !== undefined || like === undefined) return choose(exact ?? name);
  if (offer.firstChild) return choose(like);
  fill(
    offer,
    button({ class: "primary", onclick: () => choose(like) }, `Use ${shortened(like)} `, html("kbd", {}, "Enter")),
    !team.classes_fixed && button({ onclick: () => choose(name) }, `Add ${shortened(name)} as a new class`),
  );
}

// The focus stays during the save, and afterwards if more was typed, or those letters would act as shortcuts.
async function choose(label) {
  if (busy()) return;
  const [typed, view] = [field.value, element.closest("#view > *")];
  field.value = "";
  fill(offer);
  await give(label);
  if (field.value) return;
  if (view.isConnected)
    field.value = typed; // it was not saved
  else field.blur();
}
