package dev.stemma.parser;

import dev.stemma.parser.internal.output.Format;

/** Writes a format's text. */
final class StreamWriter implements SentenceWriter {
  private final TextOutput out;
  private final Format format;
  private boolean isOpen;

  StreamWriter(TextOutput out, OutputFormat format) {
    this.out = out;
    this.format = format.into(out);
  }

  @Override
  public void write(Entry entry) {
    isOpen = true;
    format.write(entry);
  }

  @Override
  public Runnable prepare(Entry entry) {
    Runnable rest =
        entry instanceof Sentence sentence ? format.prepare(sentence) : () -> format.write(entry);
    return () -> {
      isOpen = true;
      rest.run();
    };
  }

  @Override
  public void flush() {
    format.flush();
    out.flush();
  }

  @Override
  public void finish() {
    isOpen = false;
    format.end();
    out.commit();
  }

  @Override
  public void close() {
    try (out) {
      if (isOpen) {
        isOpen = false;
        format.end();
      }
    }
  }
}
