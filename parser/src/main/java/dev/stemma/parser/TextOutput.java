package dev.stemma.parser;

import dev.stemma.parser.internal.io.OutputFile;
import dev.stemma.parser.internal.output.Glyphs;
import dev.stemma.tensor.internal.files.Disk;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Plain text on its way to a file or a stream, as UTF-8. Failures are unchecked, and name it. */
public final class TextOutput implements Consumer<String>, AutoCloseable {
  private final OutputStream stream;
  private final Writer text;
  private final String name;
  private boolean done;

  private TextOutput(OutputStream stream, String name) {
    this.stream = stream;
    this.text = new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8), 1 << 16);
    this.name = name;
  }

  /** Writes a file, as {@link SentenceWriter#open} does. Only {@link #commit} replaces it. */
  public static TextOutput open(Path file) {
    return new TextOutput(OutputFile.open(file), file.toString());
  }

  /** Writes to a stream, which stays open. Messages call it {@code name}. */
  public static TextOutput of(OutputStream out, String name) {
    return new TextOutput(CloseShieldOutputStream.wrap(out), name);
  }

  @Override
  public void accept(String part) {
    attempt(() -> text.write(part));
  }

  /** Writes a line for a terminal, with tabs between the cells and control characters spelt out. */
  public void showLine(List<String> cells) {
    accept(cells.stream().map(Glyphs::visible).collect(Collectors.joining("\t", "", "\n")));
  }

  /** Hands on what has been written so far. */
  public void flush() {
    attempt(text::flush);
  }

  /** Declares the output complete. */
  public void commit() {
    flush();
    done = true;
    if (stream instanceof OutputFile file) {
      attempt(file::commit);
    }
  }

  @Override
  public void close() {
    attempt(
        () -> {
          try (stream) {
            if (!done) {
              done = true;
              text.flush();
            }
          }
        });
  }

  private void attempt(IORunnable action) {
    try {
      action.run();
    } catch (IOException e) {
      throw Disk.cannotWrite(name, e);
    }
  }
}
