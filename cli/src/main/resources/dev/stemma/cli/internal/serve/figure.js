// One sentence's drawing: fitted to the width, zoomed, and with one word's arcs picked out.

import { explain, hideCard, placeCard, showCard } from "./card.js";
import { make } from "./dom.js";
import { languageName } from "./notices.js";

const CAPTION_HEIGHT = 28; // The drawing's own caption, which the page sets as text that wraps.
const ZOOM_STEP = 1.6;
const LEGIBLE = 0.7;
const LARGEST = 3;
const PARTS = "[data-id]";

// A long caption widens the drawing, which would shrink a short sentence on a narrow screen.
function widthWithoutCaption(svg, lastForm) {
  const end = Number(lastForm.getAttribute("x")) + Math.max(60, 10 * lastForm.textContent.length);
  return Math.min(end, Number(svg.getAttribute("width")));
}

export class Figure {
  #svg;
  #words;
  #width;
  #forms;
  #viewport;
  #picked = null;

  // `sentence` is what `--output json` says of the sentence that `svg` draws.
  constructor(svg, sentence) {
    this.#svg = svg;
    this.#words = new Map([...sentence.words, ...sentence.emptyNodes].map((word) => [String(word.id), word]));
    this.#forms = [...svg.querySelectorAll(".form")];
    this.#width = widthWithoutCaption(svg, this.#forms.at(-1));
    this.#viewport = make("div", "viewport", svg);
    this.box = make("figure", "", make("figcaption", "", this.#caption(sentence), this.#buttons()), this.#viewport,
      make("p", "wide aside", "This tree is wider than the window. Scroll it sideways, click a word above to go there, or press Fit."));
    this.#prepare();
    this.#listen();
  }

  // Once they are in the page, those that would fit only illegibly open larger, at their first match or word.
  static open(figures) {
    for (const figure of figures.filter((each) => each.#scale() < LEGIBLE)) {
      figure.#zoom(LEGIBLE);
      figure.#centre(figure.#shareAt(figure.#svg.querySelector(".match") ?? figure.#forms[0]));
    }
  }

  #prepare() {
    const svg = this.#svg;
    const height = svg.getAttribute("height") - CAPTION_HEIGHT;
    svg.querySelector("text").remove();
    svg.setAttribute("viewBox", `0 ${CAPTION_HEIGHT} ${this.#width} ${height}`);
    svg.setAttribute("width", this.#width);
    svg.setAttribute("height", height);
    svg.setAttribute("role", "group");
    for (const title of svg.querySelectorAll("title")) {
      title.parentNode.setAttribute("aria-label", title.textContent);
      title.remove();
    }
    for (const part of svg.querySelectorAll(PARTS)) part.tabIndex = -1;
    this.#forms[0].tabIndex = 0;
  }

  #caption(sentence) {
    const shown = new Map(this.#forms.map((form) => [form.dataset.id, form.textContent]));
    const text = make("p", "sentence", ...sentence.tokens.flatMap((token) => {
      const words = token.words.map((id) => {
        const word = make("span", "", shown.get(String(id)));
        word.dataset.id = id;
        word.classList.toggle("match", /(^|\|)Match=/.test(this.#words.get(String(id)).misc ?? ""));
        return word;
      });
      // The words of "don't" spell their token, and those of French "du" do not.
      const joint = words.map((word) => word.textContent).join("") === token.form ? "" : " ";
      return [...words.flatMap((word) => [joint, word]).slice(1), token.spaceAfter ? " " : ""];
    }));
    text.dir = "auto";
    const language = sentence.lang ? [" ", make("bdi", `aside language ${sentence.lang === "und" ? "unknown" : ""}`, languageName(sentence.lang))] : [];
    return make("div", "", make("bdi", "aside", sentence.id ?? ""), ...language, text);
  }

  #buttons() {
    const button = (name, label, title, action) => {
      const node = make("button", name, label);
      node.title = node.ariaLabel = title;
      node.addEventListener("click", action);
      node.addEventListener("mousedown", (event) => event.preventDefault()); // The picked word keeps the focus.
      return node;
    };
    return make("div", "zoom",
      button("zoom-out", "−", "Zoom out", () => this.#zoom(this.#scale() / ZOOM_STEP)),
      button("zoom-in", "+", "Zoom in", () => this.#zoom(this.#scale() * ZOOM_STEP)),
      button("fit", "Fit", "Fit to the width", () => this.#zoom(0)));
  }

  #listen() {
    const partOf = (event) => event.target.closest(PARTS);
    const focused = () => (this.#svg.contains(document.activeElement) ? document.activeElement.closest(PARTS) : null);
    this.box.addEventListener("mousemove", (event) => this.#pick(partOf(event) ?? focused()));
    this.box.addEventListener("mouseleave", () => this.#pick(focused()));
    this.#viewport.addEventListener("focusin", (event) => this.#pick(partOf(event)));
    this.#viewport.addEventListener("focusout", () => this.#pick(null));
    this.#viewport.addEventListener("keydown", (event) => this.#press(event));
    this.box.querySelector(".sentence").addEventListener("click", (event) => {
      if (!partOf(event)) return;
      const form = this.#forms.find((other) => other.dataset.id === partOf(event).dataset.id);
      if (this.#scale() < 1) this.#zoom(1);
      this.#focus(form, "center");
    });
  }

  // A word brings all its arcs forward, and an arc only itself.
  #pick(part) {
    if (part === this.#picked) return;
    this.#picked = part;
    for (const old of this.box.querySelectorAll(".picked")) old.classList.remove("picked");
    this.box.classList.toggle("picking", part !== null);
    if (!part) return hideCard();
    const id = part.dataset.id;
    const arcs = part.matches("g") ? [part] : [...this.#svg.querySelectorAll(`g[data-id="${id}"], g[data-head="${id}"]`)];
    const ends = new Set([id, ...arcs.flatMap((arc) => [arc.dataset.head, arc.dataset.id])]);
    const words = [...this.box.querySelectorAll(`:is(text, span)${PARTS}`)].filter((word) => ends.has(word.dataset.id));
    for (const node of [...arcs, ...words]) node.classList.add("picked");
    showCard(part, explain(part, this.#words), this.#svg.contains(part) ? this.#svg : this.box, [...arcs, ...words.filter((word) => this.#svg.contains(word))]);
  }

  // Left and right go from word to word; up and down through a word's labels and its tag.
  #press(event) {
    const part = event.target.closest(PARTS);
    if (!part || event.ctrlKey || event.metaKey || event.altKey) return;
    const place = this.#forms.findIndex((form) => form.dataset.id === part.dataset.id);
    const column = [".basic", ".form", ".tag", ".enhanced"]
      .flatMap((kind) => [...this.#svg.querySelectorAll(`${kind}[data-id="${part.dataset.id}"]`)]);
    const action = {
      ArrowLeft: () => this.#focus(this.#forms[place - 1]),
      ArrowRight: () => this.#focus(this.#forms[place + 1]),
      ArrowUp: () => this.#focus(column[column.indexOf(part) - 1]),
      ArrowDown: () => this.#focus(column[column.indexOf(part) + 1]),
      Home: () => this.#focus(this.#forms[0]),
      End: () => this.#focus(this.#forms.at(-1)),
      Escape: () => this.#pick(null),
      "+": () => this.#zoom(this.#scale() * ZOOM_STEP),
      "-": () => this.#zoom(this.#scale() / ZOOM_STEP),
      0: () => this.#zoom(0),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  // A drawing is one stop for the Tab key, at the part that last had the focus.
  #focus(part, block = "nearest") {
    if (!part) return;
    this.#svg.querySelector("[tabindex='0']").tabIndex = -1;
    part.tabIndex = 0;
    part.focus({ preventScroll: true });
    this.#centre(this.#shareAt(part));
    part.scrollIntoView({ block, inline: "nearest" });
  }

  #scale() {
    return this.#svg.getBoundingClientRect().width / this.#width;
  }

  // It stops at the scale that fits, and keeps the focused word, or else the middle, in view.
  #zoom(scale) {
    const fitting = Math.min(1, this.#viewport.clientWidth / this.#width);
    const share = this.#shareAt(this.#svg.contains(document.activeElement) ? document.activeElement : this.#viewport);
    const isZoomed = scale > fitting + 0.001;
    this.box.classList.toggle("zoomed", isZoomed);
    this.#svg.style.width = isZoomed ? `${Math.min(scale, LARGEST) * this.#width}px` : "";
    this.#centre(share);
    placeCard();
  }

  // Where a node's middle lies across the drawing, from 0 to 1.
  #shareAt(node) {
    const { left, width } = node.getBoundingClientRect();
    const whole = this.#svg.getBoundingClientRect();
    return (left + width / 2 - whole.left) / whole.width;
  }

  #centre(share) {
    this.#viewport.scrollLeft = share * this.#svg.getBoundingClientRect().width - this.#viewport.clientWidth / 2;
  }
}
