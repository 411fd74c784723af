package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Entry;
import dev.stemma.parser.internal.io.Reading;
import dev.stemma.parser.internal.io.SentenceReader;
import org.jspecify.annotations.Nullable;

/**
 * Text that is read as the command line reads it. A reader's buffers are many times the size of a
 * usual request, so they are held only while it reads, and not in the queue.
 */
final class ReadText implements Source {
  private final String data;
  private final Reading reading;
  private final ServedModel model;
  private @Nullable SentenceReader reader;
  private boolean ended;

  ReadText(String data, Reading reading, ServedModel model) {
    this.data = data;
    this.reading = reading;
    this.model = model;
  }

  @Override
  public @Nullable Sentence next() {
    if (ended) {
      return null;
    }
    if (reader == null) {
      reader = SentenceReader.of(data, "data", reading, model.annotator().segmenter());
    }
    Entry entry = reader.next();
    if (entry != null) {
      return entry.sentence();
    }
    reader.close();
    reader = null;
    ended = true;
    return null;
  }
}
