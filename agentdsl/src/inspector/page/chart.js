// The sequence chart: a lane for each agent, and a row for each message.

import { action, el, seconds } from "./dom.js";

/** @import { Entry, Model } from "./model.js" */

/** With more agents than this, all but the regular ones share the last lane. */
const LANES = 7;
/** How many of the messages a regular agent has a part in. */
const REGULAR = 4;

/**
 * @param {Model} model
 * @param {Entry[]} messages
 * @param {number | undefined} agent It always has a lane.
 * @param {number | undefined} selected
 */
export function sequenceChart(model, messages, agent, selected) {
  const parties = messages.flatMap((it) => [it.agent, ...(it.arrow?.to ?? [])]).reverse();
  const all = [...new Set(agent === undefined ? parties : [agent, ...parties])];
  const isRegular = (/** @type {number} */ id) =>
    id === agent || parties.filter((it) => it === id).length >= REGULAR;
  const own = all.length > LANES ? all.filter(isRegular).slice(0, LANES - 1) : [...all];
  own.sort((a, b) => a - b);
  const count = Math.min(all.length, own.length + 1);
  const lane = (/** @type {number} */ id) => (own.includes(id) ? own.indexOf(id) : count - 1);
  const percent = (/** @type {number} */ lanes) => `${(100 * lanes) / count}%`;

  const heads = own.map((id) =>
    action(id === agent ? "lane.lit" : "lane", "agent", id, model.name(id)),
  );
  if (own.length < count) heads.push(el("span.lane", `${all.length - own.length} others`));
  const rows = messages.flatMap((event, at) =>
    (event.arrow?.to ?? []).map((to) => {
      const [start, end] = [lane(event.agent), lane(to)];
      const arrow = el(`span.arrow.${start < end ? "right" : start > end ? "left" : "loop"}`);
      arrow.style.left = percent(Math.min(start, end) + 0.5);
      arrow.style.width = percent(Math.abs(start - end));
      const isNamed = own.includes(event.agent) && own.includes(to);
      const route = `${model.name(event.agent)} → ${model.name(to)}`;
      const label = el(
        "span.words",
        isNamed ? event.arrow?.label : `${route}: ${event.arrow?.label}`,
      );
      // The label starts at the arrow and runs into the wider side.
      if (start + end < count) label.style.left = percent(Math.min(start, end) + 0.5);
      else label.style.right = percent(count - Math.max(start, end) - 0.5);
      const track = el("span.track", arrow, label);
      track.style.backgroundSize = `${percent(1)} 100%`;
      const row = action(
        `row.${event.kind}.${event.id === selected ? "selected" : ""}`,
        "event",
        event.id,
        el("span.time", messages[at - 1]?.time !== event.time && seconds(event.time)),
        track,
      );
      row.title = `${route}: ${event.arrow?.label}`;
      return row;
    }),
  );
  return { heads: rows.length > 0 ? heads : [], rows };
}
