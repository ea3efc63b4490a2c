// One playhead for a clip, or for both clips of a pair.

import { element, select } from "./dom.js";
import { address, remember, state } from "./link.js";
import { Screen } from "./screen.js";
import { Timeline } from "./timeline.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];
const LONGEST_PAUSE = 100; // ms; time that a hidden tab slept isn't caught up on
const ADDRESS_DELAY = 150; // ms; browsers limit how often a page may change its address

export class Player {
  frame = 0;
  #animation = null;
  #addressTimer;
  #clock = element("output.clock", { ariaLive: "off" });
  #toggle = element("button.play", { title: "Play or pause (Space)", onclick: () => this.toggle() });
  #boxes = element("button", { title: "Show boxes (X)", onclick: () => this.toggleBoxes() }, "Boxes");

  /** A clip without `events` is one that the quiz hasn't revealed. */
  constructor(clips, fps) {
    const events = clips.flatMap((clip) => clip.events ?? []);
    const lanes = [...new Set(events.map((event) => event.action))].sort();
    Object.assign(this, { fps, frames: clips[0].frames, revealed: "events" in clips[0] });
    this.evidence = events.filter((event) => event.role).map((event) => event.frame).sort((a, b) => a - b);
    this.screens = clips.map((clip) => new Screen(clip));
    this.timelines = clips.map((clip) => new Timeline(clip, lanes, this));
    this.controls = this.#controls(clips[0].id);
    for (const screen of this.screens) screen.node.onclick = () => this.toggle();
    const still = state("frame") || matchMedia("(prefers-reduced-motion)").matches;
    this.#show(Math.trunc(state("frame")) || 0);
    if (!still) this.play();
  }

  play() {
    let owed = 0, before;
    const tick = (now) => {
      this.#animation = requestAnimationFrame(tick);
      owed += (Math.min(now - (before ?? now), LONGEST_PAUSE) / 1000) * this.fps * this.speed.value;
      before = now;
      const next = (this.frame + Math.floor(owed)) % this.frames;
      if (!this.screens.every((screen) => screen.isReady(next))) owed = 0;
      else if (next !== this.frame) this.#show(next);
      owed %= 1;
    };
    this.#animation = requestAnimationFrame(tick);
    this.#show(this.frame);
    this.#rememberFrame("");
  }

  /** Pause on a frame. */
  seek(frame) {
    this.#stop();
    this.#show(frame);
    this.#rememberFrame(this.frame);
  }

  step(frames) {
    this.seek(this.frame + frames);
  }

  toggle() {
    if (this.#animation) this.seek(this.frame);
    else this.play();
  }

  /** Pause on a frame, and bring the picture into view. */
  goTo(frame) {
    this.seek(frame);
    this.screens[0].node.scrollIntoView({ block: "nearest" });
  }

  toggleBoxes() {
    if (!this.revealed) return;
    remember({ boxes: state("boxes") ? "" : "on" });
    this.#show(this.frame);
  }

  seekNextEvidence() {
    if (this.evidence.length) this.seek(this.evidence.find((frame) => frame > this.frame) ?? this.evidence[0]);
  }

  close() {
    this.#stop();
    clearTimeout(this.#addressTimer);
    for (const screen of this.screens) screen.close();
  }

  #stop() {
    cancelAnimationFrame(this.#animation);
    this.#animation = null;
  }

  #rememberFrame(frame) {
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => remember({ frame }), ADDRESS_DELAY);
  }

  #show(frame) {
    this.frame = Math.max(0, Math.min(frame, this.frames - 1));
    const withBoxes = this.revealed && Boolean(state("boxes"));
    for (const view of [...this.screens, ...this.timelines]) view.show(this.frame, withBoxes);
    this.#clock.value = `${(this.frame / this.fps).toFixed(2)} s · frame ${this.frame}`;
    this.#toggle.textContent = this.#animation ? "Pause" : "Play";
    this.#boxes.ariaPressed = withBoxes;
  }

  #controls(id) {
    const button = (text, title, onclick) => element("button", { title, ariaLabel: title, onclick }, text);
    const speeds = SPEEDS.map((speed) => [speed, `${speed}×`]);
    this.speed = select("Speed", speeds, SPEEDS.includes(+state("speed")) ? +state("speed") : 1, (speed) =>
      remember({ speed }),
    );
    return element("div.controls", {},
      this.#toggle,
      button("←", "Previous frame (←)", () => this.step(-1)),
      button("→", "Next frame (→)", () => this.step(1)),
      this.speed,
      this.#clock,
      this.revealed && element("div.controls", {},
        this.evidence.length && button("Evidence", "Next evidence (N)", () => this.seekNextEvidence()),
        this.#boxes,
        element("a.button", { href: address("clip.mp4", { id }), download: `${id}.mp4` }, "MP4"),
      ),
    );
  }
}
