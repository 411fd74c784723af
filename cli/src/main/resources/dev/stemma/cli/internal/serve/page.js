// The form, the call to the server, and what the page says of the answer.

import { hideCard, showCard } from "./card.js";
import { count, element, make } from "./dom.js";
import { Figure } from "./figure.js";
import { LINES } from "./glossary.js";

const COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"];
const SHOWN_CHARACTERS = 300;

const form = element("form");
let stagesOf = {};
let latestRequest = 0;

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is stemma serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function tell(status, ...error) {
  element("status").textContent = status;
  element("error").replaceChildren(...error);
}

// The server names a line as data:N. The page shows it, column by column, and selects it in the box.
function tellFailure(message, text) {
  const [, number, problem] = message.match(/^data:(\d+): (.*)/s) ?? [];
  if (!number) return tell("", message);
  const lines = text.split("\n");
  const line = lines[number - 1] ?? "";
  const cells = line.slice(0, SHOWN_CHARACTERS).split("\t");
  const names = cells.length > 1 && !text.includes("global.columns") ? COLUMNS : [];
  const shown = Array.from({ length: Math.max(cells.length, names.length) }, (_, i) =>
    make("span", i < cells.length ? "cell" : "cell lacking", make("small", "", names[i] ?? ""), make("bdi", "", cells[i] ?? "")));
  tell("", make("p", "", make("b", "", `Line ${number} of your text cannot be read: `), problem), make("div", "cells", ...shown));
  const box = element("text");
  if (box.value !== text) return;
  const start = lines.slice(0, number - 1).reduce((sum, earlier) => sum + earlier.length + 1, 0);
  box.setSelectionRange(start, start + line.length);
  box.scrollTop = ((number - 1) / lines.length) * box.scrollHeight;
}

function offer(link, content, type) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([content], { type }));
}

function show({ svg, conllu, json, trees }) {
  const drawings = new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("svg svg");
  const sentences = json.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  element("figures").replaceChildren(...sentences.map((sentence, i) => new Figure(document.adoptNode(drawings[i]), sentence).box));
  element("conllu").textContent = conllu;
  offer(element("save-svg"), svg, "image/svg+xml");
  offer(element("save-conllu"), conllu, "text/x-conllu");
  element("result").hidden = sentences.length === 0;
  element("origin").hidden = trees === "parsed";
  element("origin").dataset.trees = trees;
  element("whose").textContent = trees === "given"
    ? "These are your own trees, as you pasted them. The model has not touched them."
    : "These are the model's trees. Yours are still in the box above.";
  element("switch").textContent = trees === "given" ? "Parse anew" : "Show my trees";
  tell(summary(sentences, trees));
}

function summary(sentences, trees) {
  if (sentences.length === 0) return "There is no text to parse.";
  const figures = element("figures");
  const words = sentences.reduce((sum, sentence) => sum + sentence.words.length, 0);
  const loose = words - figures.querySelectorAll(".basic").length;
  const parts = [count(sentences.length, "sentence")];
  if (trees !== "given") parts.push(count(figures.querySelectorAll(".doubtful").length, "doubtful arc"));
  if (loose > 0) parts.push(`${count(loose, "word")} without a head`);
  return `${parts.join(", ")}.`;
}

async function draw(event, anew = false) {
  event.preventDefault();
  const request = ++latestRequest;
  const text = element("text").value;
  const body = new URLSearchParams(new FormData(form));
  if (anew) body.set("trees", "anew");
  hideCard();
  tell("Parsing…");
  try {
    const answer = await call("draw", { method: "POST", body });
    if (request === latestRequest) show(answer);
  } catch (failure) {
    if (request !== latestRequest) return;
    element("result").hidden = true;
    tellFailure(failure.message, text);
  }
}

// A model with no tokenizer needs words that are already split.
function fitInputToModel() {
  if (!stagesOf[element("model").value].includes("tokenizer")) element("input").value = "tokens";
}

form.addEventListener("submit", draw);
element("switch").addEventListener("click", (event) => draw(event, element("origin").dataset.trees === "given"));
element("model").addEventListener("change", fitInputToModel);
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) draw(event);
});
element("text").addEventListener("input", ({ target }) => target.classList.toggle("columns", target.value.includes("\t_")));
for (const item of document.querySelectorAll(".legend li")) {
  for (const type of ["mouseenter", "focus"]) item.addEventListener(type, () => showCard(item, [make("p", "", LINES[item.className])]));
  for (const type of ["mouseleave", "blur"]) item.addEventListener(type, hideCard);
}

try {
  const listing = await call("models");
  stagesOf = listing.models;
  element("model").append(...Object.keys(stagesOf).map((name) => new Option(name, name)));
  element("model").value = listing.default_model;
  fitInputToModel();
} catch (failure) {
  tell("", failure.message);
}
