// The middle of the page: one agent's state, or else a summary of all.

import { behaviourPicture } from "./behaviours.js";
import { action, counted, el, fill } from "./dom.js";
import { eventRow } from "./events.js";
import { isFailure } from "./model.js";

/** @import { Child } from "./dom.js" */
/** @import { Enactment, Entry, Model, Snapshot } from "./model.js" */

const TROUBLES_SHOWN = 20;

/**
 * @param {Model} model
 * @param {number | undefined} agent
 * @param {number | undefined} selected The event.
 * @param {boolean} canStop
 */
export function drawMind(model, agent, selected, canStop) {
  const end = agent === undefined ? undefined : model.end(agent);
  const snapshot = agent === undefined ? undefined : model.snapshot(agent);
  drawTitle(model, agent, canStop && !end);
  const note = agent !== undefined && remark(model, agent);
  fill("remark", note && el("p.note", note));

  const isOwn = (/** @type {Entry} */ event) => agent === undefined || event.agent === agent;
  const changes = model.recent(1000, (it) => it.agent === agent && it.kind === "belief");
  card("beliefs", "Beliefs", snapshot ? beliefs(snapshot, changes, model.time) : []);
  card("goals", "Goals", snapshot ? goals(snapshot) : [], snapshot?.goals.cut);
  const running = snapshot?.behaviours.items.map((it, at) => {
    const number = model.switches[at];
    const stop = number !== undefined && action("small.danger", "stop-behaviour", number, "Stop");
    return el("div.block", el("h3", it.name, el("span.spring"), stop), behaviourPicture(it));
  });
  card("behaviours", "Behaviours", running ?? [], snapshot?.behaviours.cut);
  const enactments = snapshot?.enactments;
  card("enactments", "Enactments", enactments?.items.map(enactment) ?? [], enactments?.cut);
  card("kinds", "Agents by type", agent === undefined ? kinds(model) : []);

  const failures = model.recent(TROUBLES_SHOWN, (it) => isOwn(it) && isFailure(it)).reverse();
  const failureRow = (/** @type {Entry} */ it) => eventRow(model, it, selected, { stack: true });
  card("failures", "Failures", failures.map(failureRow));
  const misses = model.recent(TROUBLES_SHOWN, (it) => isOwn(it) && it.kind === "no-plan");
  const missRow = (/** @type {Entry} */ it) => {
    const trigger = model.event(it.cause);
    const text = trigger ? `${trigger.text}, and ${it.text}` : it.text;
    return eventRow(model, { ...it, text }, selected);
  };
  card("unplanned", "Did nothing", misses.reverse().map(missRow));
}

/**
 * @param {Model} model
 * @param {number | undefined} agent
 * @param {boolean} canStop
 */
function drawTitle(model, agent, canStop) {
  const all = agent === undefined ? model.population().map((it) => it.id) : [agent];
  const sum = (/** @type {(id: number) => number} */ of) => all.reduce((n, id) => n + of(id), 0);
  const [mail, failures] = [sum((id) => model.mailbox(id)), sum((id) => model.failures(id))];
  fill(
    "title",
    el("h1", agent === undefined ? "All agents" : model.name(agent)),
    agent !== undefined && el("span.kind", model.agents.get(agent)?.kind),
    el(`span.chip.${mail > 0 ? "mail" : ""}`, counted(mail, "unfinished message")),
    el(`span.chip.${failures > 0 ? "bad" : ""}`, counted(failures, "failure")),
    el("span.spring"),
    agent !== undefined && canStop && action("danger", "stop-agent", agent, "Stop agent"),
  );
}

/**
 * Why the cards are missing or out of date, if they are.
 * @param {Model} model
 * @param {number} agent
 */
function remark(model, agent) {
  const [end, snapshot] = [model.end(agent), model.snapshot(agent)];
  const stale = snapshot ? " This is how it was last seen." : "";
  if (end) return `This agent has ${end.kind}.${stale}`;
  if (model.agents.get(agent)?.kind === "remote") return "This agent is in another process.";
  if (model.isUnreadable(agent)) {
    return `This agent cannot be read now: it is in an #[atomic] wait or a long step, has much mail to get through, or is only a reserved address.${stale}`;
  }
  if (!snapshot) return undefined;
  const { beliefs, goals, behaviours, enactments } = snapshot;
  const isBlank = [beliefs, goals.items, behaviours.items, enactments.items].flat().length === 0;
  return isBlank && "This agent has no beliefs, goals, behaviours or enactments now.";
}

/**
 * One with nothing to show takes no room.
 * @param {string} id
 * @param {string} title
 * @param {Child[]} rows
 * @param {boolean} [cut]
 */
function card(id, title, rows, cut) {
  if (rows.length === 0) return fill(id);
  fill(id, el("h2", title), el("div.scrolls", ...rows, cut && cutNote()));
}

function cutNote() {
  return el("span.quiet", "and more, which are not listed");
}

/**
 * @param {Snapshot} snapshot
 * @param {Entry[]} changes
 * @param {number} now
 */
function beliefs(snapshot, changes, now) {
  const byText = new Map(changes.map((event) => [event.text, event]));
  const fact = (/** @type {string} */ text) => {
    const event = byText.get(`believed ${text}`);
    if (!event) return el("code.fact", text);
    return action(now - event.time < 1 ? "fact.new" : "fact", "event", event.id, text);
  };
  return snapshot.beliefs.map(({ name, derived, facts }) =>
    el(
      "div.relation",
      el("span.label", name, derived && el("span.quiet", " rule")),
      el(
        "span.facts",
        ...facts.items.map(fact),
        facts.items.length === 0 && el("span.quiet", "none"),
        facts.cut && cutNote(),
      ),
    ),
  );
}

/** @param {Snapshot} snapshot */
function goals(snapshot) {
  return snapshot.goals.items.map((stack) => {
    const rows = stack.map(({ text, status, adopted }, depth) => {
      const isLit = depth === stack.length - 1 && status === "Running";
      const style = isLit ? "fact.lit" : "fact";
      const row = el(
        "div.frame-row",
        depth > 0 && el("span.quiet", "↳"),
        adopted === null ? el(`code.${style}`, text) : action(style, "event", adopted, text),
        status !== "Running" && el("span.chip", status.toLowerCase()),
      );
      row.style.paddingLeft = `${Math.min(Math.max(depth - 1, 0), 8) * 14}px`;
      return row;
    });
    return el("div.block.stack", ...rows);
  });
}

/** @param {Enactment} enactment */
function enactment({ protocol, role, space, players, parameters, enabled, awaited }) {
  const short = (/** @type {string} */ message) => message.replace(/^.*\//, "");
  const line = (/** @type {string} */ label, /** @type {HTMLElement[]} */ items) =>
    items.length > 0 && el("div.relation", el("span.label", label), el("span.facts", ...items));
  const bound = parameters.filter((it) => it.value !== null);
  const unbound = parameters.filter((it) => it.value === null);
  const company = players.map(([role, player]) => `${player} as ${role}`).join(", ");
  return el(
    "div.block",
    el("h3", `${role} in ${protocol}`, el("span.quiet", `with ${company}, in ${space}`)),
    line(
      "bound",
      bound.map((it) => el(`code.fact.${it.key ? "key" : ""}`, `${it.name} = ${it.value}`)),
    ),
    line(
      "unbound",
      unbound.map((it) => el("code.fact.unbound", it.name)),
    ),
    line(
      "may send",
      enabled.map((it) => el("code.fact.lit", short(it))),
    ),
    line(
      "awaits",
      awaited.map(([it, sender]) => el("code.fact.awaited", `${short(it)} from ${sender}`)),
    ),
  );
}

/** @param {Model} model */
function kinds(model) {
  const groups = [...Map.groupBy(model.population(), (it) => it.kind)];
  return groups.map(([kind, agents]) =>
    el(
      "div.relation",
      action("label", "search", kind, kind),
      el(
        "span.facts",
        ...agents.slice(0, 6).map(({ id, name }) => action("fact", "agent", id, name)),
        agents.length > 6 &&
          el("span.quiet", `and ${(agents.length - 6).toLocaleString("en")} more`),
      ),
    ),
  );
}
