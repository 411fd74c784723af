// The form, the call to the server, and what the page says of the answer.

import { hideCard, showCard } from "./card.js";
import { count, element, make } from "./dom.js";
import { Figure } from "./figure.js";
import { LINES } from "./glossary.js";
import { failure, notices } from "./notices.js";

const form = element("form");
let stagesOf = {};
let underWay = null;
let latest = null; // The last parse, with the text that it came from.

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is stemma serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// One request at a time. Whatever becomes of it, the last result stays until there is a new one.
async function send(path, body, status, succeed, fail) {
  underWay?.abort();
  const request = (underWay = new AbortController());
  hideCard();
  tell(status);
  element("pattern-error").hidden = true;
  element("cancel").hidden = false;
  try {
    succeed(await call(path, { method: "POST", body, signal: request.signal }));
  } catch (error) {
    if (!request.signal.aborted) fail(error.message);
  }
  if (request === underWay) element("cancel").hidden = true;
}

function tell(status, ...error) {
  element("status").textContent = status;
  element("error").replaceChildren(...error);
}

const stillShown = () => (element("result").hidden ? "" : "The result below is the earlier one.");

function offer(link, content, type) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([content], { type }));
}

// With `matches`, only the sentences that have some are drawn.
function showSentences({ svg, conllu, json, matches }) {
  const drawings = new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("svg svg");
  const sentences = json.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const figures = sentences.flatMap((sentence, i) => (matches?.[i] === 0 ? [] : [new Figure(document.adoptNode(drawings[i]), sentence)]));
  element("figures").replaceChildren(...figures.map((figure) => figure.box));
  element("conllu").textContent = conllu;
  offer(element("save-svg"), svg, "image/svg+xml");
  offer(element("save-conllu"), conllu, "text/x-conllu");
  element("result").hidden = sentences.length === 0;
  Figure.open(figures);
  return sentences;
}

function show(answer, text) {
  const { trees, had } = answer;
  const sentences = showSentences(answer);
  latest = { answer, text };
  element("pattern").value = "";
  element("notices").replaceChildren(...notices(answer, sentences, text));
  element("origin").hidden = trees === "parsed";
  element("origin").dataset.trees = trees;
  element("whose").textContent = trees === "given"
    ? `These are your own ${had}, as you pasted them. The model has not touched them.`
    : `These are the model's ${had === "tags" ? "tags and trees" : "trees"}. Your ${had} are still in the box above.`;
  element("switch").textContent = trees === "given" ? "Parse anew" : `Show my ${had}`;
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

function draw(event, trees) {
  event.preventDefault();
  const text = element("text").value;
  const body = new URLSearchParams(new FormData(form));
  if (trees) body.set("trees", trees);
  remember();
  send("draw", body, "Parsing…", (answer) => show(answer, text), (message) => tell(stillShown(), ...failure(message, text)));
}

function search(event) {
  event.preventDefault();
  if (!element("pattern").value.trim()) return show(latest.answer, latest.text);
  const body = new URLSearchParams(new FormData(element("search")));
  body.set("data", latest.answer.conllu);
  send("search", body, "Searching…", (answer) => {
    showSentences(answer);
    const total = answer.matches.reduce((sum, number) => sum + number, 0);
    tell(`${total} ${total === 1 ? "match" : "matches"}, in ${answer.matches.filter(Boolean).length} of ${count(answer.matches.length, "sentence")}.`);
  }, (message) => {
    tell("");
    element("pattern-error").textContent = message;
    element("pattern-error").hidden = false;
  });
}

// The text outlives a reload, but not its tab. A browser may refuse to store it.
function remember() {
  try {
    sessionStorage.setItem("text", element("text").value);
  } catch {}
}

function recall() {
  try {
    element("text").value = sessionStorage.getItem("text") ?? element("text").value;
  } catch {}
}

function fitBoxToText() {
  element("text").classList.toggle("columns", element("text").value.includes("\t_"));
}

// A model with no tokenizer needs words that are already split.
function fitInputToModel() {
  if (!stagesOf[element("model").value].includes("tokenizer")) element("input").value = "tokens";
}

form.addEventListener("submit", draw);
element("switch").addEventListener("click", (event) => draw(event, element("origin").dataset.trees === "given" ? "anew" : "given"));
element("search").addEventListener("submit", search);
element("pattern").addEventListener("input", (event) => event.target.value === "" && search(event));
element("cancel").addEventListener("click", () => {
  underWay.abort();
  tell(`Cancelled. ${stillShown()}`);
});
element("model").addEventListener("change", fitInputToModel);
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) draw(event);
});
element("text").addEventListener("input", remember);
element("text").addEventListener("input", fitBoxToText);
for (const item of document.querySelectorAll(".legend li")) {
  for (const type of ["mouseenter", "focus"]) item.addEventListener(type, () => showCard(item, [make("p", "", LINES[item.className])]));
  for (const type of ["mouseleave", "blur"]) item.addEventListener(type, hideCard);
}

recall();
fitBoxToText();
try {
  const listing = await call("models");
  stagesOf = listing.models;
  element("model").append(...Object.keys(stagesOf).map((name) => new Option(name, name)));
  element("model").value = listing.default_model;
  fitInputToModel();
} catch (error) {
  tell("", error.message);
}
