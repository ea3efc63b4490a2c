// One question: its clip or pair of clips, its answer, and what lies behind the answer.

import { keyframesToOrder, markedOptions, optionsToChoose, orderedKeyframes } from "./answers.js";
import { element, fill, verdict, words } from "./dom.js";
import { get } from "./link.js";
import { Player } from "./player.js";

const PAIR_KINDS = { enemy: "the enemy", order: "the order of events", count: "the count" };

/** A question of the quiz that awaits its answer. A storyboard's clip would give the order away. */
export function asked(clip, fps, answer) {
  if (clip.keyframe_count) return { nodes: [heading(clip), keyframesToOrder(clip, answer)] };
  const player = new Player([clip], fps);
  return { player, nodes: [heading(clip), stage(player, optionsToChoose(clip, answer))] };
}

/** A question with everything shown. `reply` is the person's, in the quiz. */
export function revealed(clips, fps, reply) {
  const [clip] = clips, player = new Player(clips, fps);
  const answer = (clip) =>
    element("div.answer", {},
      reply && outcome(clip, reply),
      clip.keyframes ? orderedKeyframes(clip, player) : markedOptions(clip, reply),
      explanation(clip, player),
    );
  const body = clips.length > 1 ? pair(clips, player, answer) : stage(player, answer(clip));
  const cards = element("div.cards", {}, program(clip), predictions(clip), commentary(clip, player));
  return { player, nodes: [tags(clip), heading(clip), body, cards] };
}

const heading = ({ question, keyframe_count }) => element(`h1.${keyframe_count ? "synopsis" : ""}`, {}, question);

function stage(player, beside) {
  return element("div.stage", {}, player.screens[0].node, beside, player.controls, player.timelines[0].node);
}

function pair(clips, player, answer) {
  const title = (clip) => element("h2", {}, clip.is_twin ? "Twin" : "As played", element("b.right", {}, clip.answer));
  const views = [...player.screens, { node: player.controls }, ...player.timelines].map((view) => view.node);
  return element("div.stage.pair", {}, clips.map(title), views, clips.map(answer));
}

function tags(clip) {
  const texts = [
    clip.split,
    words(clip.type),
    `difficulty ${clip.difficulty}`,
    clip.steps && `${clip.steps}-step chain`,
    clip.pair && `the twin differs in ${PAIR_KINDS[clip.pair_kind] ?? words(clip.pair_kind)}`,
    clip.held_out && "held out",
  ];
  const rest = texts.filter(Boolean).map((text) => element("span.tag", {}, text));
  return element("p.tags", {}, element(`span.tag.subset.${clip.subset}`, {}, clip.subset), rest);
}

function outcome(clip, { right, text }) {
  const said = right ? "Right" : clip.keyframes ? `You said ${text}` : "Not this time";
  return element("p.outcome", { role: "status" }, verdict(right), said, element("small", {}, "Saved. ↓ goes on."));
}

/** Each time in it, such as "2.5 s", leads to the evidence that is nearest. */
function explanation(clip, player) {
  const frames = clip.events.filter((event) => event.role).map((event) => event.frame);
  const line = (text) => {
    const [, time, rest] = text.match(/^(\d+\.\d s): (.*)/s) ?? [];
    if (!time) return element("li", {}, text);
    const gap = (frame) => Math.abs(frame - parseFloat(time) * player.fps);
    const [nearest = 0] = frames.toSorted((a, b) => gap(a) - gap(b));
    return timed(time, rest, () => player.seek(nearest));
  };
  return element("ul.explanation", {}, clip.explanation.split(/(?<=\.) (?=\d+\.\d s: )/).map(line));
}

const timed = (time, text, onclick) => element("li", {}, element("button.time", { onclick }, time), text);
const card = (title, ...content) => element("section.card", {}, element("h2", {}, title), content);
const facts = (rows) =>
  element("dl", {}, rows.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));

function program(clip) {
  const pattern = (part) => (typeof part === "object" ? Object.values(part).join(" · ") : `${part}`);
  const lines = (part) => [part].flat().map((one) => element("code", {}, pattern(one)));
  return [
    card("Program", facts(Object.entries(JSON.parse(clip.program)).map(([name, part]) => [name, lines(part)]))),
    card("Source", facts([
      ["id", element("code", {}, clip.id)],
      ["episode", `${clip.episode}, frames ${clip.begin} to ${clip.end}`],
      ["value", element("code", {}, clip.value)],
      ["needs", `${clip.min_fps.toFixed(1)} frames a second`],
    ])),
  ];
}

/** A card that is filled by a request of its own, and stays hidden if there is nothing to say. */
function lateCard(title, path, id, content) {
  const node = element("section.card", { hidden: true });
  const show = (body) => (fill(node, element("h2", {}, title), body).hidden = false);
  get(path, { id }).then(
    (rows) => rows.length && show(content(rows)),
    (fault) => show(element("p.fault", {}, fault.message)),
  );
  return node;
}

const predictions = ({ id }) =>
  lateCard("Predictions", "api/predictions", id, (rows) =>
    facts(rows.map(({ model, prediction, right }) => [model, [verdict(right), words(prediction)]])),
  );

function commentary({ id }, player) {
  const line = ({ start, text }) => timed(`${start.toFixed(1)} s`, text, () => player.seek(Math.round(start * player.fps)));
  return lateCard("Commentary", "api/commentary", id, (remarks) => element("ul.explanation", {}, remarks.map(line)));
}
