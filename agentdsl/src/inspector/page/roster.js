// The list of agents. Only the rows in sight exist, so its length costs the browser nothing.

import { action, byId, counted, el, field, fill } from "./dom.js";

/** @import { Agent, Model } from "./model.js" */

const ROW_HEIGHT = 30;

/**
 * Those that match the search, in the order that is chosen.
 * @param {Model} model
 */
export function listedAgents(model) {
  const words = field("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const order = field("order").value;
  const matches = (/** @type {Agent} */ { name, kind }) =>
    words.every((word) => `${name} ${kind}`.toLowerCase().includes(word));
  const weigh = (/** @type {Agent} */ { id }) =>
    order === "mail" ? model.mailbox(id) : model.failures(id);
  const agents = model.population().filter(matches);
  return order === "age" ? agents : agents.sort((a, b) => weigh(b) - weigh(a));
}

/**
 * @param {Model} model
 * @param {number | undefined} selected
 */
export function drawRoster(model, selected) {
  const agents = listedAgents(model);
  const roster = byId("roster");
  byId("rows").style.height = `${agents.length * ROW_HEIGHT}px`;
  const first = Math.max(0, Math.floor(roster.scrollTop / ROW_HEIGHT) - 10);
  const inSight = agents.slice(first, first + 20 + Math.ceil(roster.clientHeight / ROW_HEIGHT));
  const rows = inSight.map(({ id, name, kind }, at) => {
    const row = action(
      `agent.${id === selected ? "selected" : ""}.${model.end(id) ? "ended" : ""}`,
      "agent",
      id,
      el("span.name", name),
      el("span.kind", kind),
      badge("mail", model.mailbox(id), "unfinished message"),
      badge("bad", model.failures(id), "failure"),
    );
    row.style.top = `${(first + at) * ROW_HEIGHT}px`;
    return row;
  });
  fill("rows", ...rows);
  fill("count", counted(agents.length, "agent"));
}

/**
 * @param {string} style
 * @param {number} count
 * @param {string} noun
 */
function badge(style, count, noun) {
  if (count === 0) return undefined;
  const element = el(`span.badge.${style}`, count.toLocaleString("en"));
  element.title = counted(count, noun);
  return element;
}
