// One clip's picture. Frames come as lossless strips, drawn on demand, so that any frame of any scene is
// exact and a moment away.

import { element, fill, percent, styled } from "./dom.js";
import { get, request } from "./link.js";
import { RETRY_DELAY } from "./loading.js";

const WIDTH = 320, HEIGHT = 240;
const STRIP = 8, STRIPS_AHEAD = 4, STRIPS_KEPT = 24;
const RING_FRAMES = 4; // an event's place is known only for its first frame, and the camera moves on

/** Fetches the strips from the playhead on, one at a time, so that scrubbing leaves no queue.
 *  One that fails is asked for again. */
class Strips {
  fault = null;
  #kept = new Map();
  #wanted = [];
  #busy = false;

  constructor(frames, load, onchange) {
    Object.assign(this, { count: Math.ceil(frames / STRIP), load, onchange });
  }

  holding(frame) {
    return this.#kept.get(Math.floor(frame / STRIP));
  }

  follow(frame) {
    const first = Math.floor(frame / STRIP);
    this.#wanted = Array.from({ length: STRIPS_AHEAD }, (_, ahead) => (first + ahead) % this.count);
    if (!this.#busy) this.#fetchWanted();
  }

  close() {
    this.#wanted = [];
    this.#forgetDownTo(0);
  }

  async #fetchWanted() {
    this.#busy = true;
    for (let strip; (strip = this.#wanted.find((strip) => !this.#kept.has(strip))) !== undefined; ) {
      const [{ value, reason }] = await Promise.allSettled([this.load({ first: strip * STRIP, count: STRIP })]);
      this.fault = reason?.message;
      if (value) this.#kept.set(strip, value);
      this.#forgetDownTo(STRIPS_KEPT);
      this.onchange();
      if (reason) await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
    }
    this.#busy = false;
  }

  #forgetDownTo(size) {
    for (const [strip, content] of this.#kept) {
      if (this.#kept.size <= size || this.#wanted.includes(strip)) continue;
      content.close?.();
      this.#kept.delete(strip);
    }
  }
}

/** The path and query of a clip's pictures. The quiz knows a clip only by its place in the sitting. */
export const drawn = ({ id, place }, what, query) =>
  id ? [`${what}.png`, { id, ...query }] : [`quiz/${what}.png`, { ...place, ...query }];

export class Screen {
  #canvas = element("canvas", { width: WIDTH, height: HEIGHT, role: "img", ariaLabel: "The clip" });
  #overlay = element("div.overlay");
  #missing = element("p.missing", { hidden: true });
  #shown = [0, false];
  #onstart;
  started = new Promise((resolve) => (this.#onstart = resolve));
  node = element("div.screen", {}, this.#canvas, this.#overlay, this.#missing);

  constructor(clip) {
    const { id, frames, events = [] } = clip;
    const picture = async (range) => createImageBitmap(await (await request(...drawn(clip, "frames", range))).blob());
    const boxes = (range) => get("api/boxes", { id, ...range });
    const paint = () => this.#paint();
    this.pictures = new Strips(frames, picture, paint);
    this.boxes = new Strips(frames, boxes, paint);
    this.evidence = events.filter((event) => event.role && event.x !== null);
  }

  /** A clip without pictures is always ready, so that its timeline still plays. */
  isReady(frame) {
    return this.pictures.fault || this.pictures.holding(frame) !== undefined;
  }

  show(frame, withBoxes) {
    this.#shown = [frame, withBoxes];
    this.pictures.follow(frame);
    if (withBoxes) this.boxes.follow(frame);
    this.#paint();
  }

  close() {
    this.pictures.close();
    this.boxes.close();
  }

  #paint() {
    const [frame, withBoxes] = this.#shown, strip = this.pictures.holding(frame);
    if (strip || this.pictures.fault) this.#onstart();
    fill(this.#missing, this.pictures.fault).hidden = Boolean(strip || !this.pictures.fault);
    if (!strip) return;
    this.#canvas.getContext("2d").drawImage(strip, 0, -HEIGHT * (frame % STRIP));
    this.#canvas.dataset.frame = frame;
    const happening = this.evidence.filter((event) => event.frame <= frame && frame < event.frame + RING_FRAMES);
    const boxes = this.boxes.holding(frame)?.[frame % STRIP].map(box);
    const fault = !boxes && this.boxes.fault && element("p", {}, this.boxes.fault);
    fill(this.#overlay, withBoxes && [boxes, happening.map(ring), fault]);
  }
}

const at = (x, y) => ({ left: percent(x / WIDTH), top: percent(y / HEIGHT) });

function box({ name, box: [left, top, right, bottom] }) {
  const size = { width: percent((right - left) / WIDTH), height: percent((bottom - top) / HEIGHT) };
  return styled(element("div.box", {}, element("span", {}, name)), { ...at(left, top), ...size });
}

const ring = ({ role, x, y }) => styled(element(`div.ring.${role}`), at(x, y));
