// A node amid its neighbours.

import { addressOf, atNode } from "./address.js";
import { nameOf } from "./cards.js";
import { shortened, svg } from "./dom.js";
import { colour } from "./team.js";

const [WIDE, HIGH] = [150, 135]; // the radii of the ring

export function drawing(report) {
  const nodes = [report, ...report.neighbours];
  // Neighbours of one class sit side by side. They are spaced evenly in height, so that their names never overlap.
  const around = report.neighbours.toSorted((a, b) => `${a.label}`.localeCompare(`${b.label}`));
  const right = Math.ceil(around.length / 2);
  const places = nodes.map((node, at) => {
    const turn = around.indexOf(node);
    const y = turn < right ? (2 * turn + 1) / right - 1 : 1 - (2 * (turn - right) + 1) / (around.length - right);
    return at ? [(turn < right ? WIDE : -WIDE) * Math.sqrt(1 - y * y), HIGH * y] : [0, 0];
  });
  const heaviest = Math.max(...report.links.map((link) => link[2]));

  const lines = report.links.toReversed().map(([from, to, weight]) => {
    const [[x1, y1], [x2, y2]] = [places[from], places[to]];
    return svg("line", { x1, y1, x2, y2, class: from ? "" : "own", "stroke-width": 0.4 + (1.2 * weight) / heaviest });
  });
  const dots = nodes.map((node, at) => {
    const [cx, cy] = places[at];
    const look = { class: node.status, "--colour": colour(node.label) };
    const hint = svg("title", {}, `${nameOf(node)}: ${node.label ?? "no label"} (${node.status})`);
    const circle = svg("circle", { cx, cy, r: at ? 8 : 16 });
    if (!at) return svg("g", look, hint, circle);
    const name = svg(
      "text",
      { x: cx + 15 * Math.sign(cx), y: cy, "text-anchor": cx > 0 ? "start" : "end" },
      shortened(nameOf(node), 26),
    );
    return svg("a", { ...look, href: addressOf(atNode(node.node)), tabindex: -1 }, hint, circle, name);
  });
  return svg(
    "svg",
    { id: "drawing", viewBox: "-350 -140 700 280", role: "img", "aria-label": "The node and its neighbours" },
    lines,
    dots,
  );
}
