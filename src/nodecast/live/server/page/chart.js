// The learning curve: the estimated accuracy and its interval, against the number of labels.

import { number, percent, svg } from "./dom.js";

const [WIDTH, HEIGHT] = [400, 160];

export function chart(curve, target) {
  const [first, last] = [curve[0].labels, curve.at(-1).labels];
  const x = (at) => WIDTH * (last > first ? (curve[at].labels - first) / (last - first) : at / (curve.length - 1));
  const y = (share) => HEIGHT * (1 - share);
  const points = (field) => curve.map((estimate, at) => `${x(at)},${y(estimate[field])}`);
  const rule = (share, look) => svg("line", { x1: 0, x2: WIDTH, y1: y(share), y2: y(share), class: look });
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  return svg(
    "svg",
    {
      id: "chart",
      viewBox: `-44 -10 ${WIDTH + 50} ${HEIGHT + 36}`,
      role: "img",
      "aria-label": "Estimated accuracy as labels have grown",
    },
    [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [rule(share), text(-6, y(share), "end", percent(share))]),
    svg("polygon", { points: [...points("low"), ...points("high").reverse()].join(" ") }),
    svg("polyline", { points: points("accuracy").join(" ") }),
    rule(target, "target"),
    text(0, HEIGHT + 16, "start", number(first)),
    text(WIDTH, HEIGHT + 16, "end", `${number(last)} labels`),
  );
}
