package dev.stemma.parser.internal;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Entry;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Item;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.parser.internal.language.Neighbours;
import dev.stemma.parser.internal.segment.Segmenters;
import dev.stemma.parser.internal.segment.TextSplitter;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes numbered entries of what the readers of one or more inputs find. Raw text goes through the
 * segmenter, and the rest passes it by in order.
 */
public final class Splitting implements AutoCloseable {
  /**
   * An input.
   *
   * @param documentId of the document that it starts, if it does
   * @param beforeConllu whether a later input may bring any number as a {@code sent_id}
   */
  public record Source(
      String name,
      InputFormat format,
      @Nullable String documentId,
      boolean beforeConllu,
      boolean inCodePoints) {}

  private static final Predicate<String> NUMBER = Pattern.compile("\\d{1,18}").asMatchPredicate();

  private final @Nullable Segmenters segmenters;
  private final Neighbours<Entry> neighbours;
  private final boolean withOffsets;
  private final Consumer<Entry> output;
  private final Set<String> documentIds = new HashSet<>();

  private @Nullable TextSplitter splitter;
  private boolean hasOwnComments;
  private @Nullable String documentId;

  /** CoNLL-U that is the only input needs nothing added or counted. */
  private boolean isAlone;

  private boolean inDocument;
  private String idPrefix = "";
  private long lastId;

  public Splitting(@Nullable Segmenters segmenters, boolean withOffsets, Consumer<Entry> output) {
    this.segmenters = segmenters;
    this.neighbours =
        new Neighbours<>(
            segmenters == null ? LanguageChoice.by(null) : segmenters.languages(),
            (entry, language) -> emit(entry instanceof Sentence s ? language.mark(s) : entry));
    this.withOffsets = withOffsets;
    this.output = output;
  }

  /** Starts an input. */
  public void begin(Source source) {
    String name = source.name;
    InputFormat format = source.format;
    hasOwnComments = format == InputFormat.CONLLU;
    String id =
        source.documentId == null ? null : unique(source.documentId.replaceAll("(?U)\\s", "_"));
    isAlone = hasOwnComments && id == null;
    idPrefix = source.beforeConllu ? id + "-" : "";
    // CoNLL-U gets no comment, unless it would pass for more of the document before it.
    documentId = format == InputFormat.TABLE || (hasOwnComments && !inDocument) ? null : id;
    splitter = null;
    if (!hasOwnComments && format != InputFormat.TOKENS) {
      if (segmenters == null) {
        throw new InvalidInputException(
            name
                + ": this is raw text, and a model without the task 'segment' cannot split raw text. For one"
                + " sentence a line with spaces between the words, use `withFormat(TOKENS)`.");
      }
      var options =
          new TextSplitter.Options(format == InputFormat.LINES, withOffsets, source.inCodePoints);
      splitter = new TextSplitter(segmenters, options, sentence -> emit(numbered(sentence)));
    }
  }

  public void numberFrom(long firstId) {
    lastId = firstId - 1;
  }

  /** Takes a reader's next item, which is null at its end. Returns whether there was one. */
  public boolean take(@Nullable Item item) {
    if (splitter != null) {
      if (item instanceof Item.Text text) {
        splitter.add(text.text(), text.offset());
        if (text.endsParagraph()) {
          splitter.endParagraph();
        }
      } else if (item instanceof Item.Document document) {
        splitter.startDocument(document.header(), document.offset());
      } else {
        splitter.endDocument();
        splitter.flush();
      }
    }
    if (item instanceof Item.Found found && isAlone) {
      output.accept(found.entry());
    } else if (item instanceof Item.Found found) {
      Entry entry = hasOwnComments ? counted(found.entry()) : numbered(found.entry());
      if (entry instanceof Sentence sentence) {
        neighbours.add(entry, () -> String.join(" ", sentence.forms()));
      } else {
        neighbours.flush();
        emit(entry);
      }
    } else if (item == null) {
      neighbours.endDocument();
    }
    return item != null;
  }

  /** Hands over the sentences of all paragraphs that have ended. */
  public void flush() {
    neighbours.flush();
    if (splitter != null) {
      splitter.flush();
    }
  }

  /** Stops the work under way, and drops what has not been handed over. */
  @Override
  public void close() {
    if (splitter != null) {
      splitter.close();
    }
  }

  private void emit(Entry entry) {
    if (entry instanceof Sentence sentence) {
      Sentence first =
          documentId == null
              ? sentence
              : new DocumentHeader(documentId, Map.of()).startAt(sentence);
      documentId = null;
      inDocument |= DocumentHeader.isIn(first);
      output.accept(first);
    } else {
      output.accept(entry);
    }
  }

  /** Later ids stay clear of those that CoNLL-U brings. */
  private Entry counted(Entry entry) {
    switch (entry) {
      case Rejected rejected -> lastId += rejected.continuation() ? 0 : 1;
      case Sentence sentence -> {
        Optional<String> id = sentence.comment("sent_id").filter(NUMBER);
        lastId = Math.max(lastId + 1, id.map(Long::parseLong).orElse(0L));
      }
    }
    return entry;
  }

  private Entry numbered(Entry entry) {
    if (entry instanceof Rejected part) {
      return part.continuation()
          ? part
          : new Rejected(
              part.message(), "# sent_id = " + idPrefix + ++lastId + "\n" + part.lines(), false);
    }
    Sentence sentence = entry.sentence();
    List<String> comments = new ArrayList<>(sentence.comments());
    comments.add(
        comments.size() - 1, "# sent_id = " + idPrefix + ++lastId); // The last one is the text.
    return new Sentence(comments, sentence.words(), sentence.multiwordTokens(), List.of());
  }

  private String unique(String id) {
    String free = id;
    for (int n = 2; !documentIds.add(free); n++) {
      free = id + "-" + n;
    }
    return free;
  }
}
