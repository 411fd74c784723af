package dev.stemma.transformer.fuzz;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.storage.FormatException;
import dev.stemma.tensor.internal.storage.MappedTensors;
import dev.stemma.tensor.internal.storage.SafetensorsHeader;
import dev.stemma.tensor.internal.storage.StoredTensor;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.TokenizerFixtures;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import dev.stemma.transformer.internal.checkpoint.TorchFile;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The files that come from strangers. A reader must read any bytes or refuse them by name, and what
 * it reads must be usable.
 */
enum FileKind {
  SAFETENSORS("model.safetensors"),
  PICKLE("pytorch_model.bin"),
  SENTENCEPIECE("spiece.model"),
  TOKENIZER("tokenizer.json");

  private static final String TEXT = " The cafe\u0301's  ﬁne, 東京 கொ 😀\u200b\0 [SEP] <mask> ``a'' ";

  private final String fileName;

  FileKind(String fileName) {
    this.fileName = fileName;
  }

  String fileName() {
    return fileName;
  }

  /** Valid files, and those that once showed a fault. */
  List<Path> seeds() throws IOException {
    Path resources = Path.of("src/test/resources");
    Path own = resources.resolve("fuzz").resolve(name().toLowerCase(Locale.ROOT));
    try (Stream<Path> files = Files.walk(resources)) {
      return files
          .filter(file -> file.getParent().equals(own) || isTokenizerFixture(file))
          .sorted()
          .toList();
    }
  }

  private boolean isTokenizerFixture(Path file) {
    return file.startsWith(TokenizerFixtures.ROOT)
        && (this == SENTENCEPIECE ? file.toString().endsWith(".model") : file.endsWith(fileName));
  }

  /** Returns the refusal if there is one. Weights are read from memory, which is far quicker. */
  Optional<String> read(byte[] bytes, Path scratch) throws IOException {
    return switch (this) {
      case SAFETENSORS -> readWeights(SafetensorsHeader::parse, bytes);
      case PICKLE -> readWeights(TorchFile::parse, bytes);
      case SENTENCEPIECE, TOKENIZER -> open(Files.write(scratch.resolve(fileName), bytes));
    };
  }

  /** Opens the file's folder as a user would, and returns the refusal if there is one. */
  Optional<String> open(Path file) {
    try {
      switch (this) {
        case SAFETENSORS, PICKLE -> Checkpoints.open(file.getParent()).close();
        case SENTENCEPIECE, TOKENIZER -> tokenize(file.getParent());
      }
      return Optional.empty();
    } catch (InvalidInputException refusal) {
      if (!refusal.getMessage().startsWith(file.toString())) {
        throw new AssertionError("The refusal does not name the file", refusal);
      }
      return Optional.of(refusal.getMessage());
    }
  }

  private static Optional<String> readWeights(MappedTensors.Format format, byte[] bytes) {
    try {
      for (StoredTensor tensor : format.parse(MemorySegment.ofArray(bytes)).values()) {
        if (tensor.type().isReadable()) {
          tensor.read(0, new float[Math.toIntExact(tensor.size())]);
        }
      }
      return Optional.empty();
    } catch (FormatException refusal) {
      return Optional.of(refusal.getMessage());
    }
  }

  private static void tokenize(Path folder) {
    Tokenizer tokenizer = Tokenizer.load(folder);
    for (Tokenizer.Piece piece : tokenizer.encodeWithOffsets(TEXT)) {
      Objects.checkIndex(piece.id(), tokenizer.vocabularySize());
      Objects.checkFromToIndex(piece.start(), piece.end(), TEXT.length());
    }
    for (int id : tokenizer.encodeWord(TEXT)) {
      Objects.checkIndex(id, tokenizer.vocabularySize());
    }
    Objects.checkIndex(tokenizer.unknownId(), tokenizer.vocabularySize());
    tokenizer.decode(tokenizer.encode(TEXT));
  }
}
