// The search field. It keeps the focus until a match is opened, so that typing on is never taken for shortcuts.

import { cardLink } from "./cards.js";
import { $, faint, fill } from "./dom.js";
import { get } from "./server.js";
import { report } from "./tasks.js";

const [field, list] = [$("query"), $("matches")];

const chosen = () => list.querySelector(".chosen");

async function search() {
  const text = field.value.trim();
  if (!text) return;
  fill(list, faint("Searching…"));
  list.hidden = false;
  try {
    const { matches } = await get("search", { text });
    if (text !== field.value.trim()) return;
    fill(list, matches.length ? matches.map((match) => cardLink(match, faint(match.text))) : faint("No node matches."));
    list.querySelector("a")?.classList.add("chosen");
  } catch (error) {
    list.hidden = true;
    report(error, search);
  }
}

function move(event) {
  const [from, side] = [chosen(), { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key]];
  if (!from?.[side]) return;
  event.preventDefault();
  from.classList.remove("chosen");
  from[side].classList.add("chosen");
  from[side].scrollIntoView({ block: "nearest" });
}

export function listenForSearch() {
  $("search").addEventListener("submit", (event) => {
    event.preventDefault();
    if (list.hidden || !chosen()) search();
    else chosen().click();
  });
  field.addEventListener("input", () => (list.hidden = true));
  field.addEventListener("keydown", move);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && (list.hidden = true));
  document.addEventListener("click", ({ target }) => {
    if (target === field) return;
    list.hidden = true;
    if (list.contains(target)) field.blur();
  });
}
