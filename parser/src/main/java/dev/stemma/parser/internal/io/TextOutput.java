package dev.stemma.parser.internal.io;

import dev.stemma.tensor.internal.files.Disk;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Text on its way to a file or a stream as UTF-8. Its failures are unchecked, and name it. */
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

  /** The file is replaced only by {@link #commit}. */
  public static TextOutput open(Path file) {
    return new TextOutput(OutputFile.open(file), file.toString());
  }

  /** The stream stays open. */
  public static TextOutput of(OutputStream out, String name) {
    return new TextOutput(CloseShieldOutputStream.wrap(out), name);
  }

  @Override
  public void accept(String part) {
    attempt(() -> text.write(part));
  }

  public void flush() {
    attempt(text::flush);
  }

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
