package dev.stemma.cli.internal;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Sentence;

/** Keeps the sentences that are picked from some inputs in their documents. */
final class Selection {
  private DocumentHeader document = DocumentHeader.NONE;
  private boolean isAnnounced = true;
  private boolean anyAnnounced;

  void startFile() {
    document = DocumentHeader.NONE;
    isAnnounced = !anyAnnounced;
  }

  /** Takes every sentence, picked or not. */
  void see(Sentence sentence) {
    if (DocumentHeader.isIn(sentence)) {
      document = document.at(sentence);
      isAnnounced = false;
    }
  }

  DocumentHeader document() {
    return document;
  }

  /** The sentence, with its document's header if it is the first that is picked from that. */
  Sentence pick(Sentence sentence) {
    if (isAnnounced) {
      return sentence;
    }
    isAnnounced = true;
    anyAnnounced = true;
    return document.startAt(sentence);
  }
}
