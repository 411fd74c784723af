package dev.stemma.parser;

import dev.stemma.parser.internal.output.Format;
import dev.stemma.tensor.internal.files.Disk;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

/** Writes a format's text as UTF-8. */
final class StreamWriter implements SentenceWriter {
  private final OutputStream stream;
  private final Writer text;
  private final String name;
  private final Format format;
  private final Action commit;
  private boolean begun;
  private boolean ended;

  interface Action {
    void run() throws IOException;
  }

  StreamWriter(OutputStream stream, String name, OutputFormat format, Action commit) {
    Writer text =
        new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8), 1 << 16);
    this.stream = stream;
    this.text = text;
    this.name = name;
    this.commit = commit;
    this.format = format.into(part -> attempt(() -> text.write(part)));
  }

  @Override
  public void write(Entry entry) {
    begun = true;
    format.write(entry);
  }

  @Override
  public void flush() {
    attempt(text::flush);
  }

  @Override
  public void finish() {
    end();
    attempt(commit);
  }

  @Override
  public void close() {
    attempt(
        () -> {
          try (stream) {
            if (begun) {
              end();
            }
          }
        });
  }

  private void end() {
    if (!ended) {
      ended = true;
      format.end();
      flush();
    }
  }

  private void attempt(Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw Disk.cannotWrite(name, e);
    }
  }
}
