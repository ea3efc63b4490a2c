// One question: its clip or pair of clips, its answer, and what lies behind the answer.

import { keyframesToOrder, markedOptions, optionsToChoose, orderedKeyframes } from "./answers.js";
import { byId, element, fill, verdict, words } from "./dom.js";
import { get } from "./link.js";
import { Player } from "./player.js";

const PAIR_KINDS = { enemy: "the enemy", order: "the order of events", count: "the count" };

/** A question of the quiz without its answer. A storyboard's clip would give the order away. */
export function asked(clip, fps, reply, answer) {
  const player = clip.keyframe_count ? null : new Player([clip], fps);
  const task = player ? "Watch, then choose." : "Click the keyframes in the order of the story.";
  const hint = element("p.tags", {}, element("span.tag", {}, reply ? `You answered: ${reply.text}` : task));
  const choices = (player ? optionsToChoose : keyframesToOrder)(clip, answer);
  for (const button of choices.querySelectorAll("button")) button.disabled ||= Boolean(reply);
  return { player, nodes: [hint, heading(clip), player ? stage(player, choices) : choices] };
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
  const cards = element("div.cards", {}, program(clip));
  player.screens[0].started.then(() => cards.append(predictions(clip), commentary(clip, player)));
  return { player, nodes: [tags(clip), heading(clip), body, cards] };
}

const heading = ({ question, keyframe_count }) => element(`h1.${keyframe_count ? "synopsis" : ""}`, {}, question);

function stage(player, beside) {
  return element("div.stage", {}, player.screens[0].node, beside, player.controls, player.timelines[0].node);
}

function pair(clips, player, answer) {
  const name = (clip) => (clip.is_twin ? "Twin" : "As played");
  const title = (clip) => element("h2", {}, name(clip), element("b.right", {}, clip.answer));
  clips.forEach((clip, index) => player.timelines[index].node.querySelector("p").prepend(name(clip)));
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
  const next = element("button.play", { onclick: () => byId("next").click() }, "Next ↓");
  return element("p.outcome", {}, verdict(right), said, next);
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
  return element("ul.explanation", {}, clip.explanation.split(/(?<=\.) /).map(line));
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
  const line = ({ start, text }) =>
    timed(`${start.toFixed(1)} s`, text, () => player.seek(Math.round(start * player.fps)));
  const lines = (remarks) => element("ul.explanation", {}, remarks.map(line));
  return lateCard("Commentary", "api/commentary", id, lines);
}
