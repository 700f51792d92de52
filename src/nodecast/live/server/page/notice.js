// Messages. They lie outside the part that scrolls, so they are always in view.

import { $, button, fill, html } from "./dom.js";

// `choices` are pairs of a caption and an action.
export function announce(text, choices = [], tone = "error") {
  fill(
    $("problem"),
    html("p", {}, text),
    choices.map(([caption, onclick]) => button({ onclick }, caption)),
  );
  $("problem").className = tone;
  $("problem").hidden = false;
}

export function dismiss() {
  $("problem").hidden = true;
}
