// This tab's steps, for undo. Only their names are kept here; the store knows what each did.

import { $ } from "./dom.js";
import { session } from "./server.js";

const KEPT = 500;

const read = () => JSON.parse(sessionStorage.getItem(`steps ${session.store}`)) ?? [];

function save(steps) {
  sessionStorage.setItem(`steps ${session.store}`, JSON.stringify(steps.slice(-KEPT)));
  showLast();
}

export const last = () => read().at(-1);
export const drop = (id) => save(read().filter((step) => step.id !== id));
export const record = (step) => save([...read().filter(({ id }) => id !== step.id), step]);

export function showLast() {
  const step = last();
  $("undo").disabled = !step;
  $("last").textContent = $("last").title = !step ? "" : `${step.saved ? "Saved" : "Not yet saved"}: ${step.text}`;
}
