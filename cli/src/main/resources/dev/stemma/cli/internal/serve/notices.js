// What the page says of the pasted text and its lines.

import { element, make } from "./dom.js";

const COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"];
const SHOWN_CHARACTERS = 300;
const SHOWN_LINES = 5;

export function selectLine(number, text) {
  const box = element("text");
  if (box.value !== text) return;
  const lines = text.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, earlier) => sum + earlier.length + 1, 0);
  box.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  box.scrollTop = ((number - 1) / lines.length) * box.scrollHeight;
}

// The server names a line as data:N. The page shows it, column by column, and selects it in the box.
export function failure(message, text) {
  const [, number, problem] = message.match(/^data:(\d+): (.*)/s) ?? [];
  if (!number) return [make("p", "", message)];
  const cells = (text.split("\n")[number - 1] ?? "").trimStart().slice(0, SHOWN_CHARACTERS).split("\t");
  const names = cells.length > 1 && !text.includes("global.columns") ? COLUMNS : [];
  const shown = Array.from({ length: Math.max(cells.length, names.length) }, (_, i) =>
    make("span", i < cells.length ? "cell" : "cell lacking", make("small", "", names[i] ?? ""), make("bdi", "", cells[i] ?? "")));
  selectLine(number, text);
  return [make("p", "", make("b", "", `Line ${number} of your text cannot be read: `), problem), make("div", "cells", ...shown)];
}

export function notices({ faults = [], leftOut = [] }, sentences, text) {
  const all = faults.map(({ sentence, line, problem }) => {
    const notice = make("p", "warning", make("b", "", `Sentence ${sentence + 1} is no tree. `), line ? `Line ${line}: ` : "", problem, " ");
    if (line) {
      const button = make("button", "", "Go to the line");
      button.addEventListener("click", () => {
        element("text").focus();
        selectLine(line, text);
      });
      notice.append(button);
    }
    return notice;
  });
  if (leftOut.length > 0) {
    const numbers = leftOut.slice(0, SHOWN_LINES).join(", ") + (leftOut.length > SHOWN_LINES ? ", …" : "");
    all.push(make("p", "note", `Left out, as no part of the CoNLL-U: line${leftOut.length > 1 ? "s" : ""} ${numbers}.`));
  }
  if (sentences.some((sentence) => sentence.lang === "und")) {
    all.push(make("p", "warning", "Some of this text is in a language that the model has not learned. Its trees and tags are guesses, and are probably wrong."));
  }
  return all;
}

export function languageName(code) {
  if (code === "und") return "Unknown language";
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code; // A pasted comment may say anything.
  }
}
