// The page does one thing at a time. Nothing is written while it is busy, so nobody labels what is not yet shown.

import { $ } from "./dom.js";
import { announce, dismiss } from "./notice.js";
import { session } from "./server.js";

const SLOW = 1000; // milliseconds, after which the page says that it waits

let latest = null;

export const busy = () => latest !== null;

// A later task takes over from an earlier one, which learns of that from `current`.
export async function run(task) {
  const own = (latest = {});
  const current = () => latest === own;
  const slow = setTimeout(() => current() && ($("waiting").hidden = false), SLOW);
  document.body.setAttribute("aria-busy", "true");
  dismiss();
  try {
    await task(current);
  } catch (error) {
    report(error, () => run(task));
  }
  clearTimeout(slow);
  if (!current()) return;
  latest = null;
  $("waiting").hidden = true;
  document.body.setAttribute("aria-busy", "false");
}

export const runIfIdle = (task) => busy() || run(task);

export function report(error, again) {
  if (error.status === 401) {
    $("unlock").hidden = false;
    $("token").select();
    $("token").focus();
    announce(
      session.token ? "That token is wrong." : "This server needs its token.",
      [],
      session.token ? "error" : "note",
    );
  } else if (error.status === 412) {
    announce(error.message, [["Reload", () => location.assign(location.pathname)]]);
  } else {
    announce(error.message, error.refused ? [] : [["Try again", () => busy() || again()]]);
  }
}
