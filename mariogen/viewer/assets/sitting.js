// What the browser keeps of a sitting: which one it is in, and how long each question has been on screen.

import { counted } from "./dom.js";
import { remember, state } from "./link.js";

const NAME = "mariogen-sitting", YEAR = 365 * 24 * 3600;

/** A tab keeps to its own sitting, and a new tab joins the browser's last. A link may name one. */
export function currentSitting() {
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${NAME}=`))?.split("=")[1];
  const key = state("sitting") || sessionStorage.getItem(NAME) || cookie || "";
  remember({ sitting: "" }); // or whoever is given the address would answer for this person
  return joinSitting(key);
}

/** The empty key leaves the sitting. */
export function joinSitting(key) {
  key = encodeURIComponent(key);
  sessionStorage.setItem(NAME, key);
  document.cookie = `${NAME}=${key}; path=/; max-age=${key ? YEAR : 0}; samesite=strict`;
  return key;
}

export const describeSample = ({ subsets, split }, size) =>
  `${counted(size, "question")} from the ${split} split of ${subsets.join(", ")}`;

/** Adds up a question's time on screen over all visits. A hidden tab doesn't count. */
export class Stopwatch {
  #since = null;
  #listening = new AbortController();

  constructor(key, number) {
    this.name = `seconds:${key}:${number}`;
  }

  start() {
    const { signal } = this.#listening;
    if (signal.aborted) return;
    document.addEventListener("visibilitychange", () => this.read(), { signal });
    this.read();
  }

  read() {
    const now = performance.now(), seconds = +localStorage.getItem(this.name) + (now - (this.#since ?? now)) / 1000;
    localStorage.setItem(this.name, seconds);
    this.#since = document.hidden || this.#listening.signal.aborted ? null : now;
    return seconds;
  }

  stop() {
    if (this.#listening.signal.aborted) return;
    this.#listening.abort();
    this.read();
  }

  forget() {
    this.stop();
    localStorage.removeItem(this.name);
  }
}
