package dev.stemma.bench.whole;

import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.internal.files.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A temporary folder, which goes when it is closed. */
public final class ScratchFolder implements AutoCloseable {
  private final Path folder;

  public ScratchFolder() {
    try {
      folder = Files.createTempDirectory("stemma-bench");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path resolve(String name) {
    return folder.resolve(name);
  }

  /** Writes a CoNLL-U file. */
  public Path write(String name, List<Sentence> sentences) {
    Disk.write(resolve(name), OutputFormat.CONLLU.format(sentences));
    return resolve(name);
  }

  @Override
  public void close() {
    try {
      Disk.deleteTree(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
