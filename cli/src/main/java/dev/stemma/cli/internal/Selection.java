package dev.stemma.cli.internal;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Sentence;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps the sentences that are picked from some inputs in their documents. */
final class Selection {
  private DocumentHeader document = DocumentHeader.NONE;
  private boolean isAnnounced = true;
  private boolean anyAnnounced;
  private long number;
  private @Nullable Sentence last;

  void startFile() {
    document = DocumentHeader.NONE;
    number = 0;
    isAnnounced = !anyAnnounced;
  }

  /** Takes every sentence, picked or not. */
  void see(Sentence sentence) {
    number++;
    last = sentence;
    if (DocumentHeader.isIn(sentence)) {
      document = document.at(sentence);
      isAnnounced = false;
    }
  }

  /** The last sentence's {@code sent_id}, or else its number in its file. */
  String id() {
    return Objects.requireNonNull(last).comment("sent_id").orElse(Long.toString(number));
  }

  /** That id, after the document's unless it starts with that. */
  String place() {
    String id = id();
    boolean repeats = id.startsWith(document.id()) && !id.matches("\\d+");
    return document.id().isEmpty() || repeats ? id : document.id() + "/" + id;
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
