// One question: its clip or pair of clips, and its answer.

import { keyframesToOrder, markedOptions, optionsToChoose, orderedKeyframes } from "./answers.js";
import { cards, timedLine } from "./cards.js";
import { element, fill, subsetTag, words } from "./dom.js";
import { Player } from "./player.js";

const PAIR_KINDS = { enemy: "the enemy", order: "the order of events", count: "the count" };

/** A question of the quiz, without its answer. A storyboard's clip would give the order away. */
export function asked(clip, fps, { label, given, onchange, confirm, actions }) {
  const player = clip.keyframe_count ? null : new Player([clip], fps);
  const task = player ? "Watch, choose and confirm." : "Pick the pictures in the order of the story.";
  const top = [element("p.tags", {}, tag(label), !given && element("span.dim", {}, task)), heading(clip)];
  if (!player) return { nodes: [top, element("div.answer", {}, keyframesToOrder(clip, given, onchange), actions)] };
  const options = optionsToChoose(clip, given, onchange, confirm);
  return { player, nodes: [top, stage(player, element("div.answer", {}, options, actions))] };
}

/** A question with everything shown. In the quiz, `given` is the person's choice. */
export function revealed(clips, fps, { label, given, actions } = {}) {
  const [clip] = clips, player = new Player(clips, fps);
  const answer = (clip) =>
    element("div.answer", {},
      clip.keyframes ? orderedKeyframes(clip, given, player) : markedOptions(clip, given),
      actions,
      element("ul.explanation", {}, clip.explanation.map((line) => timedLine(line, player))),
    );
  const body = clips.length > 1 ? pair(clips, player, answer) : stage(player, answer(clip));
  return { player, nodes: [tags(clip, label), heading(clip), body, cards(clip, player)] };
}

const tag = (text) => element("span.tag", {}, text);
const heading = (clip) => element(`h1.${clip.keyframes || clip.keyframe_count ? "synopsis" : ""}`, {}, clip.question);

function stage({ screens: [screen], controls, timelines: [timeline] }, answer) {
  return element("div.stage", {}, element("div.player", {}, screen.node, controls, timeline.node), answer);
}

function pair(clips, player, answer) {
  const name = (clip) => (clip.is_twin ? "Twin" : "As played");
  const title = (clip) => element("h2", {}, name(clip), element("b.right", {}, clip.answer));
  const nodes = (views) => views.map((view) => view.node);
  const named = (node, index) => fill(node, element("h3", {}, name(clips[index])), [...node.children]);
  return element("div.stage.pair", {},
    clips.map(title),
    nodes(player.screens),
    player.controls,
    nodes(player.timelines).map(named),
    clips.map(answer).map(named),
  );
}

function tags(clip, label) {
  const texts = [
    clip.split,
    words(clip.type),
    clip.difficulty && `difficulty ${clip.difficulty}`,
    clip.hops > 1 && `${clip.hops} hops`,
    clip.steps && `${clip.steps}-step chain`,
    clip.pair && `the twin differs in ${PAIR_KINDS[clip.pair_kind] ?? words(clip.pair_kind)}`,
    clip.held_out && "held out",
    clip.skin !== "default" && `${clip.skin} skin`,
  ];
  return element("p.tags", {}, label && tag(label), subsetTag(clip.subset), texts.filter(Boolean).map(tag));
}
