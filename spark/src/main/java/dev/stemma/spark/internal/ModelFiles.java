package dev.stemma.spark.internal;

import dev.stemma.parser.SavedModel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** How an executor comes by a model's files. */
public sealed interface ModelFiles extends Serializable {
  /** Hands over a model whose files last only during the call. */
  <T> T read(Function<SavedModel, T> reader);

  /** A model from the class path, by its name. */
  record Bundled(String name) implements ModelFiles {
    @Override
    public <T> T read(Function<SavedModel, T> reader) {
      return reader.apply(SavedModel.named(name));
    }
  }

  /** The driver's own folder, in local mode. */
  record Local(String folder) implements ModelFiles {
    @Override
    public <T> T read(Function<SavedModel, T> reader) {
      return reader.apply(SavedModel.at(Path.of(folder)));
    }
  }

  /** Files that are broadcast in chunks, so that no heap need hold a whole model. */
  record Sent(Map<String, List<Broadcast<byte[]>>> chunksByName) implements ModelFiles {
    private static final int CHUNK_BYTES = 16 << 20;

    static Sent of(JavaSparkContext context, List<Path> files) {
      Map<String, List<Broadcast<byte[]>>> chunksByName = new HashMap<>();
      for (Path file : files) {
        List<Broadcast<byte[]>> chunks = new ArrayList<>();
        try (InputStream in = Files.newInputStream(file)) {
          for (byte[] chunk = in.readNBytes(CHUNK_BYTES);
              chunk.length > 0;
              chunk = in.readNBytes(CHUNK_BYTES)) {
            chunks.add(context.broadcast(chunk));
          }
        } catch (IOException e) {
          throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
        }
        chunksByName.put(String.valueOf(file.getFileName()), chunks);
      }
      return new Sent(chunksByName);
    }

    @Override
    public <T> T read(Function<SavedModel, T> reader) {
      try {
        Path folder = Files.createTempDirectory("stemma-model");
        try {
          for (var file : chunksByName.entrySet()) {
            try (OutputStream out = Files.newOutputStream(folder.resolve(file.getKey()))) {
              for (Broadcast<byte[]> chunk : file.getValue()) {
                out.write(chunk.value());
              }
            }
          }
          return reader.apply(SavedModel.at(folder));
        } finally {
          FileUtils.deleteDirectory(folder.toFile());
        }
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot unpack the model on an executor: " + e, e);
      }
    }
  }
}
