// Feeds the model from the server, one question at a time, and sends it the user's commands.

import { byId, counted, field, fill } from "./dom.js";
import { CAUSES_SHOWN } from "./events.js";
import { concerns, isEnd, isFailure } from "./model.js";
import { showStatus } from "./view.js";

/** @import { Update } from "./model.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} News
 * @property {{run: string, roster: string, events: number, notable: number}} seen
 * @property {string} status
 * @property {boolean} idle
 * @property {number} population
 * @property {number[] | null} roster
 * @property {number} skipped
 * @property {number[]} behaviours
 * @property {Update} update
 */

const POLL_MILLISECONDS = 200;
const EVENTS_KEPT = 10_000;

export class Feed {
  #view;
  /** @type {News | undefined} */
  #last;
  /** What the last news was about. @type {{agent?: number, event?: number}} */
  #asked = {};
  #outcome = "";
  /** Cuts the pause before the next question short. */
  #hurry = () => {};
  #isHurried = false;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    view.onChoice = () => this.#refresh();
    view.actions["stop-agent"] = (id) => this.#stop({ stop_agent: Number(id) });
    view.actions["stop-behaviour"] = (number) => this.#stop({ stop_behaviour: Number(number) });
    const isRunning = () => this.#last?.status !== "paused";
    const run = () => this.#command({ sim: { run: Number(field("speed").value) || null } });
    byId("resume").onclick = () => (isRunning() ? this.#command({ sim: "pause" }) : run());
    byId("speed").onchange = () => isRunning() && run();
    byId("step").onclick = () => this.#command({ sim: "step" });
    byId("instant").onclick = () => this.#command({ sim: "instant" });
  }

  async run() {
    for (;;) {
      const began = performance.now();
      this.#isHurried = false;
      if (!document.hidden) await this.#ask();
      // A large system is asked less often.
      const pause = this.#isHurried
        ? 0
        : Math.max(POLL_MILLISECONDS, 2 * (performance.now() - began));
      await new Promise((resolve) => {
        this.#hurry = () => resolve(undefined);
        setTimeout(resolve, Math.min(pause, 2000));
      });
    }
  }

  #refresh() {
    this.#isHurried = true;
    this.#hurry();
  }

  /** @param {object} command */
  #stop(command) {
    const isPaused = this.#last?.status === "paused";
    this.#command(command, isPaused ? "It will stop once the simulation goes on." : "");
  }

  /** @param {object} command */
  async #command(command, confirmation = "") {
    const response = await post("command", [this.#last?.seen.run, command]);
    this.#outcome = response && !response.ok ? `Not done: ${await response.text()}.` : confirmation;
    this.#refresh();
  }

  async #ask() {
    const { agent, event } = this.#view;
    const response = await post("news", {
      seen: this.#last?.seen,
      agent,
      backfill: agent !== this.#asked.agent,
      why: event === this.#asked.event ? undefined : event,
    });
    /** @type {News | undefined} */
    const news = response?.ok ? await response.json().catch(() => undefined) : undefined;
    if (!news) {
      showStatus("disconnected");
      return fill(
        "notice",
        "The program has ended, or does not answer. This is how it last stood.",
      );
    }
    if (this.#last && news.seen.run !== this.#last.seen.run) {
      this.#view.reset();
      this.#asked = {};
      this.#last = undefined;
      return this.#refresh();
    }
    this.#asked = { agent, event };
    this.#take(news);
  }

  /** @param {News} news */
  #take(news) {
    const { model, agent, event } = this.#view;
    const isPaused = news.status === "paused";
    const isBehind = this.#last && news.skipped > 0;
    this.#last = news;
    if (news.roster) model.roster = new Set(news.roster);
    model.absorb(news.update);
    model.switches = agent === this.#asked.agent ? news.behaviours : [];
    if (model.events.length > 2 * EVENTS_KEPT) {
      model.keepOnly([
        ...model.events.slice(-EVENTS_KEPT),
        ...model.recent(EVENTS_KEPT / 5, (it) => isFailure(it) || isEnd(it)),
        ...model.recent(EVENTS_KEPT / 5, (it) => concerns(it, agent)),
        ...model.causes(event, CAUSES_SHOWN),
      ]);
    }
    this.#view.draw();

    const notices = [
      this.#outcome,
      news.idle && "No agent has anything left to do.",
      isBehind &&
        `Showing a sample of the history: ${counted(news.skipped, "event")} just went by.`,
      news.population > model.roster.size &&
        `Only the oldest of ${counted(news.population, "agent")} are listed.`,
    ];
    showStatus(news.status);
    fill("notice", notices.filter(Boolean).join(" "));
    fill("resume", isPaused ? "Resume" : "Pause");
    byId("sim-controls").hidden = news.status === "live";
  }
}

/**
 * @param {string} path
 * @param {unknown} body
 */
function post(path, body) {
  const request = {
    method: "POST",
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(10_000),
  };
  return fetch(path, request).catch(() => undefined);
}
