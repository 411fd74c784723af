// Users' text enters the page only as textContent, or inside the SVG that the server has escaped.

const element = (id) => document.getElementById(id);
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

function tell(status, error = "") {
  element("status").textContent = status;
  element("error").textContent = error;
}

function offer(link, content, type) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([content], { type }));
}

// Each sentence gets a box of its own, which the keyboard can scroll.
function figure(drawing) {
  const box = document.createElement("figure");
  box.tabIndex = 0;
  box.setAttribute("aria-label", drawing.getAttribute("aria-label"));
  box.append(drawing);
  return box;
}

function show({ svg, conllu }) {
  const drawings = new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("svg svg");
  element("figures").replaceChildren(...Array.from(drawings, figure));
  element("conllu").textContent = conllu;
  offer(element("save-svg"), svg, "image/svg+xml");
  offer(element("save-conllu"), conllu, "text/x-conllu");
  element("result").hidden = drawings.length === 0;
  const doubtful = element("figures").querySelectorAll(".doubtful").length;
  tell(drawings.length === 0
    ? "There is no text to parse."
    : `${count(drawings.length, "sentence")}, ${count(doubtful, "doubtful arc")}.`);
}

function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

async function parse(event) {
  event.preventDefault();
  const request = ++latestRequest;
  tell("Parsing…");
  try {
    const answer = await call("draw", { method: "POST", body: new URLSearchParams(new FormData(form)) });
    if (request === latestRequest) show(answer);
  } catch (failure) {
    if (request !== latestRequest) return;
    element("result").hidden = true;
    tell("", failure.message);
  }
}

// A model with no tokenizer needs words that are already split.
function fitInputToModel() {
  if (!stagesOf[element("model").value].includes("tokenizer")) element("input").value = "tokens";
}

form.addEventListener("submit", parse);
element("model").addEventListener("change", fitInputToModel);
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parse(event);
});

try {
  const listing = await call("models");
  stagesOf = listing.models;
  element("model").append(...Object.keys(stagesOf).map((name) => new Option(name, name)));
  element("model").value = listing.default_model;
  fitInputToModel();
} catch (failure) {
  tell("", failure.message);
}
