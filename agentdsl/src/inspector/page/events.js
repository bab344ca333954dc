// Events as rows, and the chain of causes behind one.

import { action, el, fill, seconds } from "./dom.js";

/** @import { Entry, Model } from "./model.js" */

export const CAUSES_SHOWN = 100;

/**
 * @param {Model} model
 * @param {Entry} event
 * @param {number | undefined} selected
 * @param {{lines?: boolean, stack?: boolean}} [detail]
 */
export function eventRow(model, event, selected, { lines, stack } = {}) {
  const falseParts = (event.rejections ?? []).map(([part, plan]) =>
    el("span.rejection", el("code", part), " is false ", sourceLine(plan)),
  );
  const [, ...frames] = (stack && event.failure?.split("\n")) || [];
  return action(
    `event.${event.kind}.${event.id === selected ? "selected" : ""}`,
    "event",
    event.id,
    el("span.time", seconds(event.time)),
    el(
      "span.what",
      el("b", model.name(event.agent)),
      ` ${event.text} `,
      lines && event.at && event.kind !== "no-plan" && sourceLine(event.at),
      ...falseParts,
      ...frames.map((frame) => el("span.frame", frame.trim())),
    ),
  );
}

/** @param {string} place */
function sourceLine(place) {
  const element = el("span.line", place.replace(/^.*[/\\]/, ""));
  element.title = place;
  return element;
}

/**
 * @param {Model} model
 * @param {number | undefined} selected
 * @param {boolean} canSeek
 */
export function drawWhy(model, selected, canSeek) {
  const [event, ...causes] = model.causes(selected, CAUSES_SHOWN);
  if (!event) {
    const hint = "Choose a message, an event, a belief or a goal to see why it happened.";
    return fill("why", el("p.quiet", selected ? "That event is no longer kept." : hint));
  }
  const row = (/** @type {Entry} */ it) => eventRow(model, it, selected, { lines: true });
  const effects = model.events.filter((it) => it.cause === event.id).slice(0, 20);
  const isWhole = (causes.at(-1) ?? event).cause === undefined;
  fill(
    "why",
    el(
      "h2",
      "Why",
      el("span.spring"),
      canSeek && action("small", "seek", event.id, "Go to this moment"),
      action("small", "agent", event.agent, `Show ${model.name(event.agent)}`),
      action("small", "event", "", "Close"),
    ),
    el(
      "div.scrolls",
      eventRow(model, event, selected, { lines: true, stack: true }),
      causes.length > 0 && el("h3", "because"),
      ...causes.map(row),
      !isWhole && el("p.quiet", "Earlier causes are not shown."),
      effects.length > 0 && el("h3", "and it led to"),
      ...effects.map(row),
    ),
  );
}
