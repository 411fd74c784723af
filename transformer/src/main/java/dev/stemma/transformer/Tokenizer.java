package dev.stemma.transformer;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.internal.tokenizer.Pieces;
import dev.stemma.transformer.internal.tokenizer.Pipeline;
import dev.stemma.transformer.internal.tokenizer.TokenizerFolder;
import dev.stemma.transformer.internal.tokenizer.WordCache;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts text into the sub-word pieces of a published encoder, with the ids that Hugging Face's
 * transformers gives: WordPiece, byte-level BPE or Unigram. It never pads, and truncates only when
 * given a limit. Threads may share one tokenizer, and every array that it returns is the caller's
 * own.
 */
public final class Tokenizer {
  private final Pipeline pipeline;
  private final List<Path> files;
  private final WordCache words;

  /**
   * A piece and the span of the text that it stands for, in UTF-16 units with the end excluded.
   * Pieces of one character share its span. Those of the prefix and the suffix span 0 to 0.
   */
  public record Piece(int id, int start, int end) {}

  /**
   * An encoder's input: for each piece its id, and its segment, which transformers calls its type.
   */
  @SuppressWarnings("ArrayRecordComponent") // They are the caller's own.
  public record Encoding(int[] ids, int[] segments) {
    /** Refuses arrays of different lengths. */
    public Encoding {
      if (ids.length != segments.length) {
        throw new IllegalArgumentException(
            ids.length + " ids have " + segments.length + " segments");
      }
    }
  }

  private Tokenizer(Path folder) {
    this.pipeline = TokenizerFolder.read(folder);
    this.files = TokenizerFolder.files(folder, pipeline);
    this.words = new WordCache(pipeline::encodeWord);
  }

  /**
   * Loads a checkpoint's tokenizer. The folder needs {@code tokenizer.json}, {@code vocab.txt},
   * {@code vocab.json} with {@code merges.txt}, or a SentencePiece model. As in transformers,
   * {@code tokenizer_config.json} overrules the first.
   *
   * @throws InvalidInputException if a file is missing or damaged, or asks for something that is
   *     not implemented
   */
  public static Tokenizer load(Path folder) {
    return new Tokenizer(folder);
  }

  /**
   * The ids of a whole sequence, between the {@link #prefix} and the {@link #suffix}. Text that
   * spells a special piece, such as {@code [MASK]}, becomes that piece.
   */
  public int[] encode(String text) {
    return pipeline.encode(text).ids();
  }

  /** As {@link #encode(String)}, with the text's end cut so that there are at most so many ids. */
  public Encoding encode(String text, int maxPieces) {
    int[][] both = pipeline.encode(List.of(text), maxPieces);
    return new Encoding(both[0], both[1]);
  }

  /**
   * Two texts as one sequence, with the checkpoint's special pieces and segment ids. If there would
   * be more than so many ids, the longer text loses its end first.
   */
  public Encoding encodePair(String first, String second, int maxPieces) {
    int[][] both = pipeline.encode(List.of(first, second), maxPieces);
    return new Encoding(both[0], both[1]);
  }

  /** The pieces of {@link #encode}, each with its place in the text. */
  public List<Piece> encodeWithOffsets(String text) {
    Pieces pieces = pipeline.encode(text);
    return IntStream.range(0, pieces.size())
        .mapToObj(i -> new Piece(pieces.id(i), pieces.start(i), pieces.end(i)))
        .toList();
  }

  /**
   * The ids that a word gets after a space inside a sentence. A word that spells a special piece is
   * ordinary text here. There are no ids if normalisation leaves nothing of the word.
   */
  public int[] encodeWord(String word) {
    return words.get(word);
  }

  /** The special pieces before a sequence, such as BERT's {@code [CLS]}. XLNet has none. */
  public int[] prefix() {
    return pipeline.prefix().stream().mapToInt(Integer::intValue).toArray();
  }

  /** The special pieces after a sequence, such as BERT's {@code [SEP]}. */
  public int[] suffix() {
    return pipeline.suffix().stream().mapToInt(Integer::intValue).toArray();
  }

  /**
   * An id to stand for a word that has no pieces: the unknown piece or, in a vocabulary without
   * one, the first special piece, or else 0.
   */
  public int unknownId() {
    return pipeline.unknownId();
  }

  /** The highest id plus one, added tokens included. */
  public int vocabularySize() {
    return pipeline.vocabularySize();
  }

  /**
   * The files that load as this tokenizer, here and in transformers, when they are copied into
   * another folder together with the checkpoint's {@code config.json}, which is not listed.
   */
  public List<Path> files() {
    return files;
  }
}
