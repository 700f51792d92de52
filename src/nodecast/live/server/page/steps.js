// Every write of labels or skips. A step says what it expected, and keeps its id when it is repeated from the same
// view, so the store makes it once. It leaves the journal only when its undo has been made and shown.

import { nameOf } from "./cards.js";
import { $, counted, same, shortened } from "./dom.js";
import * as journal from "./journal.js";
import { show, shown } from "./navigation.js";
import { announce } from "./notice.js";
import { randomId, write } from "./server.js";
import { run, runIfIdle } from "./tasks.js";

const PAUSE = 250; // milliseconds before the next view shows, so that the second half of a double press finds the page busy

let attempts = { view: null, ids: new Map() };

function idOf(body) {
  const [view, text] = [$("view").firstChild, JSON.stringify(body)];
  if (attempts.view !== view) attempts = { view, ids: new Map() };
  if (!attempts.ids.has(text)) attempts.ids.set(text, randomId());
  return attempts.ids.get(text);
}

// `changes` are {node, was, label}; `marks` are the body's skipped, checked and reviewed.
// `next` is the place to go to, or else a function that mends the view in place.
export function take(step) {
  const byNode = (field) => Object.fromEntries(step.changes.map((change) => [change.node, change[field]]));
  const body = { labels: byNode("label"), expected: byNode("was"), ...step.marks };
  const entry = { id: idOf(body), text: step.text, ...shown };
  return runIfIdle(async (current) => {
    const notBefore = new Promise((resolve) => setTimeout(resolve, PAUSE));
    journal.record(entry);
    try {
      await write("team/step", { step: entry.id, ...body });
    } catch (error) {
      if (error.refused) journal.drop(entry.id);
      if (error.status !== 409) throw error;
      return current() ? offerChoice(step, error.body.events) : announce(`Not saved. ${described(error.body.events)}`);
    }
    journal.record({ ...entry, saved: true });
    if (current()) await proceed(step, current, notBefore);
  });
}

async function proceed({ next }, current, notBefore) {
  if (typeof next !== "function") return show(next, current, { notBefore });
  await notBefore;
  await next(current);
}

// The view stays as it was, so any further key meets the same conflict. Only a choice made here overwrites.
function offerChoice(step, events) {
  const theirs = ({ node }) => events.find((event) => same(event.node, node));
  const rest = step.changes.filter((change) => !theirs(change));
  const text = `${counted(rest.length, "label")}, beside those of others`;
  const leave = () => (rest.length ? take({ ...step, changes: rest, text }) : run((current) => proceed(step, current)));
  const changes = step.changes.map((change) => (theirs(change) ? { ...change, was: theirs(change).label } : change));
  const agreed = changes.every((change) => !theirs(change) || same(change.was, change.label));
  const choices = [
    ["Keep theirs", leave],
    ["Use mine", () => take({ ...step, changes })],
  ];
  if (agreed) announce(`${described(events)} You agree.`, [["Go on", leave]], "note");
  else announce(`Not saved. ${described(events) || "The label has changed."}`, choices);
}

function described(events) {
  const sentences = events.slice(0, 2).map((event) => {
    const [who, node] = [event.by ?? "Somebody", shortened(nameOf(event))];
    return event.label === null
      ? `${who} has removed the label of ${node}.`
      : `${who} has labelled ${node} as ${shortened(event.label)}.`;
  });
  return [...sentences, ...(events.length > 2 ? [`So it is with ${events.length - 2} more.`] : [])].join(" ");
}

export function undo() {
  const step = journal.last();
  return runIfIdle(async (current) => {
    attempts.ids.clear(); // the same step after its undo is a new one
    const { events } = await write("team/undo", { step: step.id });
    await show(step.place, current, { source: step.source });
    journal.drop(step.id);
    if (events.length) announce(`${described(events)} That came after your step, so it stays.`, [], "note");
  });
}
