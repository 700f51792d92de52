// Showing a place. A view is loaded whole, and then replaces the last in one go, together with the address.

import { addressOf, here } from "./address.js";
import { $, fill } from "./dom.js";
import { get } from "./server.js";
import { run } from "./tasks.js";
import { setTeam, team } from "./team.js";

// By name: `load(place, source)` gives the data, which may hold a more exact `place`; `render(data)` gives elements.
export const views = new Map();

// After a Back that could not be loaded, this differs from the address.
export const shown = { place: {}, source: undefined };

// `source` says how a node came up. It is kept in the tab's history, and not in an address that can be passed on.
export async function show(place, current, { source, replace = false, notBefore } = {}) {
  const name = views.has(place.view) ? place.view : "node";
  if (!team.store) setTeam(await get("team"));
  $("unlock").hidden = true;
  const data = await views.get(name).load(place, source);
  const [overview] = await Promise.all([get("team"), notBefore]);
  if (!current()) return;
  setTeam(overview);
  Object.assign(shown, { place: data.place ?? place, source: data.source });
  const address = addressOf(shown.place);
  history[replace || address === addressOf(here()) ? "replaceState" : "pushState"](
    { source: data.source },
    "",
    address,
  );
  for (const link of document.querySelectorAll("nav a"))
    link.setAttribute("aria-current", link.dataset.view === name && "page");
  fill($("view"), views.get(name).render(data));
  $("view").className = name;
  $("view").parentElement.scrollTop = 0;
}

export const go = (place) => run((current) => show(place, current));
export const showAgain = (current) => show(here(), current, { source: history.state?.source, replace: true });
