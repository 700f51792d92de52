// Keys and clicks. A shortcut presses the control that has its `data-key`, and never acts within a field.

import { $ } from "./dom.js";

const FIELDS = new Map([
  ["/", "query"],
  ["n", "class-name"],
]);

function onKey(event) {
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  if (key === "Enter" && event.repeat) return event.preventDefault();
  const typing = target.matches("input, select") || (key === "Enter" && target.matches("button, a, summary"));
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const field = $(FIELDS.get(key));
  const control = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  if (field || control) event.preventDefault();
  field?.focus();
  field?.select();
  if (!event.repeat) control?.click();
}

function onClick(event) {
  const control = event.target.closest("button, a, summary");
  if (!control || !event.detail) return;
  control.blur(); // after a click, Enter accepts rather than pressing this again
  // By the second click of a double click, another node may lie under the pointer.
  if (event.detail > 1 && control.id !== "undo") {
    event.preventDefault();
    event.stopPropagation();
  }
}

export function listenForKeys() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", onClick, { capture: true });
}
