// Making elements and words. Ids, labels and details go in as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

const present = (children) =>
  children.flat().filter((child) => child !== null && child !== undefined && child !== false);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const html = (name, attributes = {}, ...children) => filled(document.createElement(name), attributes, children);

export const svg = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const faint = (...children) => html("p", { class: "faint" }, ...children);
export const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, ...children);

export function form(attributes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return html("form", { ...attributes, onsubmit }, ...children);
}

export const number = (count) => count.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], today ? { timeStyle: "short" } : { dateStyle: "medium" });
}

export function shortened(name, most = 40) {
  const characters = [...`${name}`];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : `${name}`;
}

// An integer and the text that spells it are one name.
export const same = (a, b) =>
  a === b || (a !== null && b !== null && typeof a !== "boolean" && typeof b !== "boolean" && `${a}` === `${b}`);
