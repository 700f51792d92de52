// A place is what the address says: {view, node, mode, seek, class}. Without a view or a node, it is the next node.

import { team } from "./team.js";

export const placeOf = (address) => Object.fromEntries(new URLSearchParams(address.slice(1)));
export const here = () => placeOf(location.hash);

export const addressOf = (place) =>
  `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;

// The way of choosing nodes stays, whichever node is opened on the way.
export const atNode = (node, { mode, seek } = here()) => ({ node, mode, seek });

export const classNamed = (text) => team.classes.find(({ label }) => `${label}` === text)?.label ?? text;
