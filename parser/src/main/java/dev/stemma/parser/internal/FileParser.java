package dev.stemma.parser.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Entry;
import dev.stemma.parser.internal.io.InputFormat;
import dev.stemma.parser.internal.io.SentenceReader;
import dev.stemma.parser.internal.io.SentenceWriter;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Parses inputs, one after another, into one output. */
public final class FileParser implements AutoCloseable {
  /** What a malformed or overlong sentence does. */
  public enum OnError {
    /** It ends the work, once the sentences before it are written. */
    FAIL,
    /** It is passed through, under a comment that gives the reason. */
    KEEP
  }

  /** Hears how the work goes. */
  public interface Listener {
    default void parsed(Sentence sentence) {}

    default void passedThrough(String reason) {}
  }

  private final SentenceWriter writer;
  private final Pipeline pipeline;
  private final Listener listener;
  private final Set<String> documents = new HashSet<>();
  private long sentencesRead;

  public FileParser(
      Annotator annotator, Decoding decoding, SentenceWriter writer, Listener listener) {
    Consumer<Sentence> write = writer::write;
    this.writer = writer;
    this.pipeline = annotator.pipeline(decoding, write.andThen(listener::parsed));
    this.listener = listener;
  }

  /** Parses an input to its end, and closes it. */
  public void parse(Supplier<SentenceReader> input, OnError onError) {
    parse(input, null, onError);
  }

  /** Unless it is CoNLL-U, the input starts a document of that name. */
  public void parse(Supplier<SentenceReader> input, @Nullable String document, OnError onError) {
    try (SentenceReader reader = input.get()) {
      reader.numberAfter(sentencesRead);
      String id =
          document == null || reader.format() == InputFormat.CONLLU ? null : unique(document);
      for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
        switch (entry) {
          case Entry.Accepted accepted -> {
            Sentence sentence = accepted.sentence();
            sentencesRead =
                Math.max(
                    sentencesRead + 1,
                    sentence
                        .comment("sent_id")
                        .filter(n -> n.matches("\\d{1,18}"))
                        .map(Long::parseLong)
                        .orElse(0L));
            if (id != null) {
              List<String> comments = new ArrayList<>(sentence.comments());
              comments.addFirst("# newdoc id = " + id);
              sentence =
                  new Sentence(comments, sentence.words(), sentence.multiwordTokens(), List.of());
              id = null;
            }
            pipeline.add(sentence);
          }
          case Entry.Refused refused -> passThrough(refused, onError);
        }
      }
    } catch (InvalidInputException fault) {
      finish();
      throw fault;
    }
  }

  /** Writes all that has been read. */
  public void flush() {
    pipeline.drain();
    writer.flush();
  }

  /** Writes all that has been read, and ends the output. */
  public void finish() {
    pipeline.drain();
    writer.finish();
  }

  @Override
  public void close() {
    pipeline.close();
  }

  private String unique(String name) {
    String base = name.replaceAll("(?U)\\s", "_");
    String id = base;
    for (int n = 2; !documents.add(id); n++) {
      id = base + "-" + n;
    }
    return id;
  }

  private void passThrough(Entry.Refused refused, OnError onError) {
    if (onError == OnError.FAIL) {
      throw refused.toException();
    }
    pipeline.drain();
    writer.write(refused);
    if (!refused.continuation()) {
      sentencesRead++;
      listener.passedThrough(refused.message());
    }
  }
}
