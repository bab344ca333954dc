// Feeds the model from a saved run, and moves through it.

import { byId, field, fill } from "./dom.js";
import { showStatus } from "./view.js";

/** @import { Update } from "./model.js" */
/** @import { View } from "./view.js" */

const FRAME_MILLISECONDS = 100;

/** The most frames that playing a whole run takes. */
const FRAMES = 600;

/**
 * @param {View} view
 * @param {{update: Update, roster: number[], full: boolean}} run
 */
export function replay(view, { update, roster, full }) {
  const { model } = view;
  const slider = field("slider");
  const last = update.moments.length - 1;
  /** @type {number | undefined} */
  let timer;

  const show = (/** @type {number} */ moment) => {
    model.moment = Math.max(0, Math.min(moment, last));
    slider.value = `${model.moment}`;
    view.draw(true);
  };
  const pause = () => {
    clearInterval(timer);
    timer = undefined;
    fill("play", "Play");
  };
  const seek = (/** @type {number} */ moment) => {
    pause();
    show(moment);
  };
  const play = () => {
    if (model.moment === last) show(0);
    fill("play", "Pause");
    timer = setInterval(() => {
      show(model.moment + Math.ceil(last / FRAMES));
      if (model.moment === last) pause();
    }, FRAME_MILLISECONDS);
  };

  model.roster = new Set(roster);
  model.absorb(update);
  view.actions.seek = (event) => seek(model.momentOf(Number(event)));
  slider.max = `${last}`;
  slider.oninput = () => seek(Number(slider.value));
  byId("back").onclick = () => seek(model.moment - 1);
  byId("forward").onclick = () => seek(model.moment + 1);
  byId("play").onclick = () => (timer === undefined ? play() : pause());
  byId("replay-controls").hidden = false;
  showStatus("saved run");
  fill("notice", full && "The run went on, but the recording was full.");
  show(last);
}
