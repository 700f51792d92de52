// Connects the parts of the page, and shows what the address names.

import { placeOf } from "./address.js";
import { $, html } from "./dom.js";
import * as grid from "./grid-view.js";
import { showLast } from "./journal.js";
import { listenForKeys } from "./keys.js";
import { go, showAgain, views } from "./navigation.js";
import * as node from "./node-view.js";
import * as progress from "./progress-view.js";
import { listenForSearch } from "./search.js";
import { get, reserve, session } from "./server.js";
import { undo } from "./steps.js";
import * as suspects from "./suspects-view.js";
import { run, runIfIdle } from "./tasks.js";

async function download() {
  const link = html("a", { download: "predictions.csv", href: URL.createObjectURL(await get("export")) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function follow(event) {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(placeOf(address));
}

function unlock(event) {
  event.preventDefault();
  const token = $("token").value.trim();
  session.token = /^[!-~]+$/.test(token) ? token : "-"; // no header can hold other characters, and no token does
  sessionStorage.setItem("token", session.token);
  $("token").blur();
  start();
}

const start = () => run((current) => showAgain(current).finally(showLast));

for (const [name, view] of Object.entries({ node, grid, suspects, progress })) views.set(name, view);
listenForKeys();
listenForSearch();
document.addEventListener("click", follow);
addEventListener("popstate", start);
addEventListener("pageshow", start);
addEventListener("pagehide", () => reserve("team/release", {}, { keepalive: true }).catch(() => {}));
$("unlock").addEventListener("submit", unlock);
$("undo").addEventListener("click", undo);
$("export").addEventListener("click", () => runIfIdle(download));
$("by").value = session.by;
$("by").addEventListener("input", () => localStorage.setItem("by", (session.by = $("by").value.trim())));
$("by").addEventListener("keydown", ({ key }) => key === "Enter" && $("by").blur());
