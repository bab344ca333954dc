// A state machine's graph and a tree's outline, with what is active lit.

import { el, svg } from "./dom.js";

/** @import { Behaviour } from "./model.js" */

const LETTER_WIDTH = 7.3;
const BOX_HEIGHT = 28;
const STATE_SPACING = 52;

/** @param {Behaviour} behaviour */
export function behaviourPicture(behaviour) {
  if (behaviour.states.length > 0) return el("div.picture", machine(behaviour));
  return behaviour.nodes.length > 0 && tree(behaviour);
}

/**
 * The states stand in a column. Moves down curve to the right of it, and moves up to the left.
 * @param {Behaviour} behaviour
 */
function machine({ states, moves, state }) {
  const bulge = (/** @type {number} */ rows) => 26 + Math.sqrt(rows) * 26;
  const y = (/** @type {number} */ at) => 40 + at * STATE_SPACING;
  const wide = 28 + LETTER_WIDTH * Math.max(...states.map((name) => name.length));
  const left = bulge(states.length) * 0.8;
  const [middle, right] = [left + wide / 2, left + wide];

  const arrows = moves.map(([from, to]) => {
    const isLit = from !== null && states[from] === state;
    const top = y(to) - BOX_HEIGHT / 2;
    let line = `M${left - 22} ${y(to) - 8}a2 2 0 1 0 0 .1H${left}m-6 -4l6 4l-6 4`;
    if (from === null ? to === 0 : to === from + 1) {
      const start = from === null ? "4a2 2 0 1 0 .1 0" : y(from) + BOX_HEIGHT / 2;
      line = `M${middle} ${start}V${top}m-4 -6l4 6l4 -6`;
    } else if (from !== null) {
      const side = to < from ? -1 : 1;
      const x = to < from ? left : right;
      const far = x + side * bulge(Math.abs(to - from));
      const [start, end] = [y(from) + side * 6, y(to) - side * 6];
      line = `M${x} ${start}C${far} ${start} ${far} ${end} ${x} ${end}m${side * 6} -4l${-side * 6} 4l${side * 6} 4`;
    }
    return svg("path", { d: line, class: isLit ? "move lit" : "move" });
  });
  const boxes = states.map((name, at) => {
    const isFinal = moves.every(([from]) => from !== at);
    const box = { x: left, y: y(at) - BOX_HEIGHT / 2, width: wide, height: BOX_HEIGHT };
    return svg(
      "g",
      { class: name === state ? "state lit" : "state" },
      svg("rect", { ...box, rx: isFinal ? 14 : 6 }),
      svg("text", { x: middle, y: y(at) + 4 }, name),
    );
  });
  const size = { width: right + left, height: y(states.length - 1) + BOX_HEIGHT / 2 + 2 };
  return svg("svg", { ...size, role: "img", "aria-label": `In ${state}` }, ...arrows, ...boxes);
}

/** @param {Behaviour} behaviour */
function tree({ nodes }) {
  const rows = nodes.map(({ label, depth, status }) => {
    const word = status.toLowerCase();
    return el(
      `div.node.${word}`,
      ...Array.from({ length: depth }, () => el("span.indent")),
      el(word === "running" ? "code.lit" : "code", label),
      word !== "idle" && el("span.verdict", word),
    );
  });
  return el("div.tree", ...rows);
}
