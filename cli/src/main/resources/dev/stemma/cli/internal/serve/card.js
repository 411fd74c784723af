// The card that explains whatever is under the pointer or has the focus.

import { element, make } from "./dom.js";
import * as glossary from "./glossary.js";

const MARGIN = 8;
const card = element("card");
let subject = null;
let clearOf = null;
let explained = [];

// As far as the window allows, the card hides nothing of `drawing`. It never hides `parts`.
export function showCard(target, lines, drawing = target, parts = []) {
  hideCard();
  [subject, clearOf, explained] = [target, drawing, parts];
  subject.setAttribute("aria-describedby", card.id);
  card.replaceChildren(...lines);
  card.hidden = false;
  placeCard();
}

export function hideCard() {
  subject?.removeAttribute("aria-describedby");
  subject = null;
  card.hidden = true;
}

// Beside, below or above the drawing, or else what it explains. If neither leaves room, it is cut short.
export function placeCard() {
  if (!subject) return;
  card.style.maxHeight = "";
  const target = subject.getBoundingClientRect();
  const boxes = [target, ...explained.map((part) => part.getBoundingClientRect())];
  const extreme = (pick, side) => pick(...boxes.map((box) => box[side]));
  const parts = { top: extreme(Math.min, "top"), bottom: extreme(Math.max, "bottom"), left: extreme(Math.min, "left"), right: extreme(Math.max, "right") };
  const { clientWidth, clientHeight } = document.documentElement;
  const lastLeft = clientWidth - card.offsetWidth - MARGIN;
  const lastTop = clientHeight - card.offsetHeight - MARGIN;
  const within = (value, last) => Math.max(MARGIN, Math.min(value, last));
  const left = within(target.left - 2 * MARGIN, lastLeft);
  const top = within(target.top - card.offsetHeight / 2, lastTop);
  const place = [clearOf.getBoundingClientRect(), parts].flatMap((around) => [
    [around.right + MARGIN, top],
    [left, around.bottom + MARGIN],
    [left, around.top - MARGIN - card.offsetHeight],
    [around.left - MARGIN - card.offsetWidth, top],
  ]).find(([x, y]) => x === within(x, lastLeft) && y === within(y, lastTop));
  const isAbove = parts.top > clientHeight - parts.bottom;
  if (!place) card.style.maxHeight = `${Math.max(0, (isAbove ? parts.top : clientHeight - parts.bottom) - 2 * MARGIN)}px`;
  const [x, y] = place ?? [left, isAbove ? parts.top - MARGIN - card.offsetHeight : parts.bottom + MARGIN];
  card.style.left = `${x}px`;
  card.style.top = `${y}px`;
  card.style.visibility = target.bottom < 0 || target.top > innerHeight ? "hidden" : "";
}

// The glossary's [brackets] become italics.
function meaning(text) {
  return text.split(/\[(.*?)\]/).map((part, i) => (i % 2 ? make("em", "", part) : part));
}

const term = (text) => make("bdi", "term", text);

function wordLines(word) {
  const features = (word.feats?.split("|") ?? []).map((item) => {
    const words = glossary.feature(item);
    return make("li", "", make("bdi", "", item), words ? `: ${words}` : "");
  });
  return [
    make("p", "", term(word.form ?? "∅"), ` (word ${word.id})`, ...(word.lemma ? [", lemma ", term(word.lemma)] : [])),
    make("ul", "", ...features),
    ...(typeof word.id === "string" ? [make("p", "", "An empty node: a word that is understood, but not written.")] : []),
  ];
}

function tagLines(word) {
  return word.upos ? [make("p", "", term(word.upos), " ", glossary.tag(word.upos))] : [];
}

function arcLine({ head, deprel }, words, isEnhanced) {
  const from = String(head) === "0" ? [] : [" of ", make("bdi", "", words.get(String(head))?.form ?? head), ` (${head})`];
  return make("p", isEnhanced ? "in-graph" : "", term(deprel ?? "_"), ...from,
    isEnhanced ? ", in the enhanced graph. " : ". ", ...meaning(deprel ? glossary.relation(deprel, isEnhanced) : "It has no label."));
}

function treeLines(word, words) {
  if (word.head === null || word.head === undefined) return [];
  if (word.head !== 0 && !words.has(String(word.head))) {
    return [make("p", "", `Its head is ${word.head}, which is no word of this sentence.`)];
  }
  const sure = "headProb" in word
    ? [make("p", "aside", `Probability of the head ${word.headProb.toFixed(2)}, of the label ${word.labelProb.toFixed(2)}.`)]
    : [];
  return [arcLine(word, words, false), ...sure];
}

// `part` is a word, a tag or an arc of a drawing; `words` maps ids to the words of its sentence.
export function explain(part, words) {
  const word = words.get(part.dataset.id);
  if (part.matches(".tag")) return [...tagLines(word), ...wordLines(word)];
  if (part.matches(".basic")) return [...treeLines(word, words), ...wordLines(word)];
  if (part.matches(".enhanced")) {
    const arc = { head: part.dataset.head, deprel: part.querySelector("text").textContent };
    const kind = glossary.LINES[part.matches(".added") ? "added" : "enhanced"];
    return [arcLine(arc, words, true), make("p", "aside", kind), ...wordLines(word)];
  }
  const added = word.deps.filter((arc) => arc.deprel && (arc.head !== String(word.head) || arc.deprel !== word.deprel));
  return [...wordLines(word), ...tagLines(word), ...treeLines(word, words), ...added.map((arc) => arcLine(arc, words, true))];
}

addEventListener("scroll", placeCard, { capture: true, passive: true });
addEventListener("resize", placeCard);
addEventListener("keydown", (event) => event.key === "Escape" && hideCard());
