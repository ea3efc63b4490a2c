// A clip's events over time, one lane an action. Dragging on it moves the playhead.

import { element, fill, percent, styled } from "./dom.js";

const LANE = 16; // pixels, as in the style sheet
const ROLES = ["evidence", "reference", "cause", "excluded"];
const TICK_SECONDS = [1, 2, 5, 10, 30, 60], MOST_TICKS = 9;

export class Timeline {
  #playhead = element("div.playhead");
  #caption = element("p.caption");

  constructor({ frames, events, links = [] }, lanes, player) {
    Object.assign(this, { frames, events: events ?? [], lanes, player });
    const marks = this.events.map((event) => this.#mark(event));
    const track = element("div.track", {}, this.#ticks(), marks, this.#links(links), this.#playhead);
    const names = element("div.lanes", {}, lanes.map((lane) => element("span", {}, lane)));
    this.node = element("div.timeline", {}, events && this.#caption, names, track, this.#key());
    track.onpointerdown = (pointer) => {
      track.setPointerCapture(pointer.pointerId);
      player.seek(Number(pointer.target.dataset.frame ?? this.#frameUnder(pointer, track)));
    };
    track.onpointermove = (pointer) => {
      const dragging = track.hasPointerCapture(pointer.pointerId) && pointer.movementX;
      if (dragging) player.seek(this.#frameUnder(pointer, track));
    };
  }

  show(frame) {
    this.#playhead.style.left = percent(frame / this.frames);
    const happening = this.events.filter((event) => event.frame <= frame && frame < event.frame + event.trace);
    const told = happening.findLast((event) => event.role) ?? happening.at(-1);
    fill(this.#caption, told && element(`span.${told.role ?? ""}`, {}, told.caption));
  }

  #frameUnder(pointer, track) {
    const { left, width } = track.getBoundingClientRect();
    return Math.round((this.frames * (pointer.clientX - left)) / width);
  }

  #top(event) {
    return LANE * this.lanes.indexOf(event.action);
  }

  #mark(event) {
    const title = `${(event.frame / this.player.fps).toFixed(2)} s: ${event.caption}`;
    const mark = element(`div.mark.${event.role ?? ""}`, { title });
    mark.dataset.frame = event.frame;
    return styled(mark, {
      top: `${this.#top(event)}px`,
      left: percent(event.frame / this.frames),
      width: percent(Math.min(event.trace, this.frames - event.frame) / this.frames),
    });
  }

  /** An elbow from each cause of the question's chain to its effect. */
  #links(links) {
    const pairs = links.map((link) => link.map((number) => this.events.find(({ event }) => event === number)));
    return pairs.filter((pair) => pair.every(Boolean)).map(([cause, effect]) => {
      const drop = this.#top(effect) - this.#top(cause);
      return styled(element(`div.link.${drop < 0 ? "up" : "down"}`), {
        left: percent(cause.frame / this.frames),
        width: percent((effect.frame - cause.frame) / this.frames),
        top: `${this.#top(cause) + Math.min(drop, 0) + LANE / 2}px`,
        height: `${Math.abs(drop)}px`,
      });
    });
  }

  #ticks() {
    const seconds = this.frames / this.player.fps;
    const step = TICK_SECONDS.find((step) => seconds / step <= MOST_TICKS) ?? seconds;
    return Array.from({ length: Math.ceil(seconds / step) }, (_, index) =>
      styled(element("div.tick", {}, `${index * step} s`), { left: percent((index * step) / seconds) }),
    );
  }

  #key() {
    const roles = ROLES.filter((role) => this.events.some((event) => event.role === role));
    return element("p.keys", {}, roles.map((role) => element(`span.key.${role}`, {}, role)));
  }
}
