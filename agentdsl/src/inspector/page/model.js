// All that the page knows, whether it came from a server or from the file. Events are the history,
// and snapshots are the state: no state is worked out from events, so missing some cannot spoil it.

/**
 * @typedef {object} Entry
 * @property {number} id
 * @property {number} time
 * @property {number} agent
 * @property {string} kind
 * @property {string} text
 * @property {number} [cause]
 * @property {string} [at]
 * @property {{to: number[], label: string}} [arrow]
 * @property {[part: string, plan: string][]} [rejections]
 * @property {string} [failure]
 *
 * @typedef {object} Update
 * @property {Record<string, [name: string, kind: string]>} agents
 * @property {Entry[]} events
 * @property {[lastEvent: number, time: number][]} moments
 * @property {[moment: number, agent: number, depth: number][]} mailboxes
 * @property {[moment: number, agent: number, place: number | null][]} snapshots
 * @property {unknown[]} table
 *
 * @typedef {object} Snapshot
 * @property {{name: string, derived: boolean, facts: Listed<string>}[]} beliefs
 * @property {Listed<{text: string, status: string, adopted: number | null}[]>} goals
 * @property {Listed<Behaviour>} behaviours
 * @property {Listed<Enactment>} enactments
 *
 * @typedef {object} Behaviour
 * @property {string} name
 * @property {string[]} states
 * @property {[from: number | null, to: number][]} moves
 * @property {string | null} state
 * @property {{label: string, depth: number, status: string}[]} nodes
 *
 * @typedef {object} Enactment
 * @property {string} protocol
 * @property {string} role
 * @property {string} space
 * @property {[role: string, player: string][]} players
 * @property {{name: string, key: boolean, value: string | null}[]} parameters
 * @property {string[]} enabled
 * @property {[message: string, sender: string][]} awaited
 *
 * @typedef {{id: number, name: string, kind: string}} Agent
 */

/**
 * @template T
 * @typedef {{items: T[], cut: boolean}} Listed
 */

export class Model {
  /** @type {Map<number, Agent>} */
  agents = new Map();
  /** Those that are there from the first moment on. @type {Set<number>} */
  roster = new Set();
  /** In the order of their ids. @type {Entry[]} */
  events = [];
  /** @type {Update["moments"]} */
  moments = [];
  /** On a live page, the number that stops each behaviour in sight. @type {number[]} */
  switches = [];
  /** The moment that is shown. */
  moment = 0;
  /** @type {Map<number, [number, number][]>} */
  #mailboxes = new Map();
  /** @type {Map<number, [number, Snapshot][]>} */
  #snapshots = new Map();
  /** @type {Map<number, [number, boolean][]>} */
  #unreadable = new Map();
  /** Each agent's starts and ends. @type {Map<number, [number, Entry][]>} */
  #lives = new Map();
  /** @type {Map<number, [number, Entry][]>} */
  #failures = new Map();

  /**
   * Adds the update's events, and takes its moments in place of any before.
   * @param {Update} update
   */
  absorb(update) {
    for (const [id, [name, kind]] of Object.entries(update.agents)) {
      this.agents.set(Number(id), { id: Number(id), name, kind });
    }
    const news = update.events.filter((event) => !this.event(event.id));
    if (news.length > 0) this.#setEvents(this.events.concat(news).sort((a, b) => a.id - b.id));
    this.moments = update.moments;
    this.#mailboxes = byAgent(update.mailboxes);
    this.#unreadable = byAgent(update.snapshots.map(([at, id, place]) => [at, id, place === null]));
    const table = expand(update.table);
    const snapshots = byAgent(
      update.snapshots.flatMap(([at, id, place]) =>
        place === null ? [] : [[at, id, /** @type {Snapshot} */ (table[place])]],
      ),
    );
    if (snapshots.size > 0) this.#snapshots = snapshots;
  }

  /**
   * Forgets all other events, and the agents that only those mention.
   * @param {Iterable<Entry>} events
   */
  keepOnly(events) {
    this.#setEvents([...new Set(events)].sort((a, b) => a.id - b.id));
    const mentioned = new Set(this.events.flatMap((it) => [it.agent, ...(it.arrow?.to ?? [])]));
    for (const id of this.agents.keys()) {
      if (!mentioned.has(id) && !this.roster.has(id)) this.agents.delete(id);
    }
  }

  /** @param {Entry[]} events */
  #setEvents(events) {
    const index = (/** @type {(event: Entry) => boolean} */ wanted) =>
      byAgent(events.filter(wanted).map((event) => [event.id, event.agent, event]));
    this.events = events;
    this.#lives = index((event) => event.kind === "spawned" || isEnd(event));
    this.#failures = index(isFailure);
  }

  get time() {
    return this.moments[this.moment]?.[1] ?? 0;
  }

  get lastEvent() {
    return this.moments[this.moment]?.[0] ?? 0;
  }

  /** The agents that there are or have been, oldest first. */
  population() {
    const isThere = (/** @type {Agent} */ { id }) =>
      this.roster.has(id) || latest(this.#lives.get(id), this.lastEvent);
    return [...this.agents.values()].filter(isThere).sort((a, b) => a.id - b.id);
  }

  /** @param {number} agent */
  name(agent) {
    return this.agents.get(agent)?.name ?? `#${agent}`;
  }

  /** @param {number} agent */
  mailbox(agent) {
    return latest(this.#mailboxes.get(agent), this.moment) ?? 0;
  }

  /**
   * The last that could be taken.
   * @param {number} agent
   */
  snapshot(agent) {
    return latest(this.#snapshots.get(agent), this.moment);
  }

  /** @param {number} agent */
  isUnreadable(agent) {
    return latest(this.#unreadable.get(agent), this.moment) ?? false;
  }

  /** @param {number} agent */
  end(agent) {
    const last = latest(this.#lives.get(agent), this.lastEvent);
    return last && isEnd(last) ? last : undefined;
  }

  /** @param {number} agent */
  failures(agent) {
    return countUpTo(this.#failures.get(agent) ?? [], ([id]) => id, this.lastEvent);
  }

  /** @param {number | undefined} id */
  event(id) {
    const found = this.events[countUpTo(this.events, (it) => it.id, id ?? 0) - 1];
    return found?.id === id ? found : undefined;
  }

  /**
   * The last events up to the moment that are wanted, oldest first.
   * @param {number} most
   * @param {(event: Entry) => unknown} wanted
   */
  recent(most, wanted) {
    const found = [];
    let at = countUpTo(this.events, (it) => it.id, this.lastEvent);
    while (at > 0 && found.length < most) {
      const event = this.events[--at];
      if (event && wanted(event)) found.push(event);
    }
    return found.reverse();
  }

  /**
   * The event, then its cause, and so on.
   * @param {number | undefined} id
   * @param {number} most
   */
  causes(id, most) {
    const chain = [];
    for (let it = this.event(id); it && chain.length < most; it = this.event(it.cause)) {
      chain.push(it);
    }
    return chain;
  }

  /** @param {number} event */
  momentOf(event) {
    return countUpTo(this.moments, ([last]) => last, event - 1);
  }
}

/** @param {Entry} event */
export function isEnd(event) {
  return event.kind === "stopped" || event.kind === "panicked";
}

/** @param {Entry} event */
export function isFailure(event) {
  return event.failure !== undefined;
}

/**
 * @param {Entry} event
 * @param {number | undefined} agent
 */
export function concerns(event, agent) {
  return agent === undefined || event.agent === agent || event.arrow?.to.includes(agent);
}

/**
 * Puts each member of the table's arrays and objects in place of its number.
 * @param {unknown[]} table
 */
function expand(table) {
  for (const value of table) {
    if (typeof value !== "object" || value === null) continue;
    for (const [key, place] of Object.entries(value)) Reflect.set(value, key, table[place]);
  }
  return table;
}

/**
 * @template T
 * @param {[when: number, agent: number, value: T][]} rows
 */
function byAgent(rows) {
  /** @type {Map<number, [number, T][]>} */
  const series = new Map();
  for (const [when, agent, value] of rows) {
    if (!series.has(agent)) series.set(agent, []);
    series.get(agent)?.push([when, value]);
  }
  return series;
}

/**
 * @template T
 * @param {[number, T][] | undefined} series
 * @param {number} when
 */
function latest(series, when) {
  return series?.[countUpTo(series, ([since]) => since, when) - 1]?.[1];
}

/**
 * How many of the sorted items have a key of at most `limit`.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} key
 * @param {number} limit
 */
function countUpTo(items, key, limit) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (key(/** @type {T} */ (items[middle])) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
