// What the user has chosen to look at, and the drawing of the model accordingly.

import { sequenceChart } from "./chart.js";
import { byId, el, field, fill, seconds } from "./dom.js";
import { drawWhy, eventRow } from "./events.js";
import { drawMind } from "./mind.js";
import { concerns, Model } from "./model.js";
import { drawRoster, listedAgents } from "./roster.js";

/** @import { Entry } from "./model.js" */

const HISTORY_SHOWN = 150;

export class View {
  model = new Model();
  /** @type {number | undefined} */
  agent;
  /** @type {number | undefined} */
  event;
  /** Called when the user has chosen something else. */
  onChoice = () => {};
  /** What each kind of button does. @type {Record<string, (subject: string) => void>} */
  actions = {
    agent: (id) => this.#select(Number(id)),
    event: (id) => {
      this.event = id ? Number(id) : undefined;
    },
    search: (text) => {
      field("search").value = text;
    },
  };
  #showsMessages = true;
  /** A redraw between a press and its release would lose the click. */
  #isPressed = false;
  /** The agent that the address names, until it appears. */
  #wanted = new URLSearchParams(location.hash.slice(1)).get("agent");

  constructor() {
    const chosen = (/** @type {() => void} */ change) => () => {
      change();
      this.draw(true);
      this.onChoice();
    };
    document.addEventListener("click", ({ target }) => {
      const button = target instanceof Element ? target.closest("button") : null;
      const { action, subject = "" } = button?.dataset ?? {};
      if (action) chosen(() => this.actions[action]?.(subject))();
    });
    for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
      document.addEventListener(type, ({ target }) => {
        this.#isPressed =
          type === "pointerdown" && target instanceof Element && !!target.closest("button");
      });
    }
    byId("home").onclick = chosen(() => this.#select(undefined));
    for (const id of ["show-messages", "show-events"]) {
      byId(id).onclick = chosen(() => {
        this.#showsMessages = id === "show-messages";
        byId("scroller").scrollTop = 0;
      });
    }
    for (const id of ["filter", "everyone"]) byId(id).oninput = () => this.draw(true);
    for (const id of ["search", "order"]) {
      byId(id).oninput = () => {
        byId("roster").scrollTop = 0;
        this.draw(true);
      };
    }
    byId("search").onkeydown = ({ key }) => {
      if (key === "Enter") chosen(() => this.#select(listedAgents(this.model)[0]?.id))();
    };
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      field("search").select();
      field("search").focus();
    });
    byId("roster").onscroll = () => drawRoster(this.model, this.agent);
    window.onresize = () => this.draw(true);
  }

  /** Starts again with another run, in which it looks for the same agent. */
  reset() {
    this.#wanted ??= this.agent === undefined ? null : this.model.name(this.agent);
    this.model = new Model();
    this.agent = undefined;
    this.event = undefined;
  }

  /** @param {number | undefined} agent */
  #select(agent) {
    this.agent = agent;
    this.#wanted = null;
    this.model.switches = [];
    const query = agent === undefined ? "" : new URLSearchParams({ agent: this.model.name(agent) });
    location.replace(`#${query}`);
  }

  /** @param {boolean} [isAsked] The user did something, and expects to see it. */
  draw(isAsked) {
    if (this.#isPressed && !isAsked) return;
    const { model } = this;
    const named = this.#wanted && model.population().findLast((it) => it.name === this.#wanted);
    if (named) this.#select(named.id);
    fill("clock", seconds(model.time));
    drawRoster(model, this.agent);
    drawMind(model, this.agent, this.event, "stop-agent" in this.actions);
    drawWhy(model, this.event, "seek" in this.actions);
    // Rows that move cannot be read or chosen.
    const scroller = byId("scroller");
    const isHeld = scroller.matches(":hover") && byId("history").querySelector("button");
    if (isAsked || !isHeld) this.#drawHistory();
  }

  #drawHistory() {
    const { model } = this;
    const agent = field("everyone").checked ? undefined : this.agent;
    const filter = field("filter").value.toLowerCase();
    const matches = (/** @type {Entry} */ it) =>
      !filter || `${model.name(it.agent)} ${it.text}`.toLowerCase().includes(filter);
    const events = model.recent(
      HISTORY_SHOWN,
      (it) => (it.arrow || !this.#showsMessages) && concerns(it, agent) && matches(it),
    );
    const { heads, rows } = this.#showsMessages
      ? sequenceChart(model, events, agent, this.event)
      : { heads: [], rows: events.map((it) => eventRow(model, it, this.event)) };
    const none = `No ${this.#showsMessages ? "messages" : "events"} ${filter ? "match" : "yet"}.`;
    fill("lanes", ...heads);
    fill("history", ...rows, rows.length === 0 && el("p.quiet", none));
    byId("scope").hidden = this.agent === undefined;
    byId("show-messages").ariaPressed = `${this.#showsMessages}`;
    byId("show-events").ariaPressed = `${!this.#showsMessages}`;
  }
}

/** @param {string} status */
export function showStatus(status) {
  fill("status", status);
  byId("status").dataset.status = status;
}
