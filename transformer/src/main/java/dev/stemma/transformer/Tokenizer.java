package dev.stemma.transformer;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.internal.tokenizer.Pipeline;
import dev.stemma.transformer.internal.tokenizer.Sequence;
import dev.stemma.transformer.internal.tokenizer.TokenizerFolder;
import dev.stemma.transformer.internal.tokenizer.WordCache;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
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

  /**
   * Two texts as one sequence, and where its pieces come from.
   *
   * @param pieces each with its span of its own text
   * @param sequenceIds for each piece, 0 in the first text, 1 in the second, and -1 round them
   */
  @SuppressWarnings("ArrayRecordComponent") // It is the caller's own.
  public record Pair(Encoding encoding, List<Piece> pieces, int[] sequenceIds) {}

  /** Which file decides, where {@code tokenizer.json} and the settings beside it disagree. */
  public enum Rules {
    /** As transformers' {@code AutoTokenizer}: the named class, except for ModernBERT. */
    AUTO,
    /** The class that the settings name, for any model. */
    NAMED_CLASS,
    /** {@code tokenizer.json} with no settings, as the tokenizers library reads it. */
    JSON_ALONE
  }

  private Tokenizer(Path folder, Rules rules) {
    pipeline = TokenizerFolder.read(folder, rules);
    files = TokenizerFolder.files(folder, pipeline);
    words = new WordCache(pipeline::encodeWord);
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
    return load(folder, Rules.AUTO);
  }

  /** Loads a folder's tokenizer by other rules than transformers'. */
  public static Tokenizer load(Path folder, Rules rules) {
    return new Tokenizer(folder, rules);
  }

  /**
   * The ids of a whole sequence, between the {@link #prefix} and the {@link #suffix}. Text that
   * spells a special piece, such as {@code [MASK]}, becomes that piece.
   */
  public int[] encode(String text) {
    return encode(text, Integer.MAX_VALUE).ids();
  }

  /** As {@link #encode(String)}, with the text's end cut so that there are at most so many ids. */
  public Encoding encode(String text, int maxPieces) {
    return pipeline.encode(List.of(text), maxPieces).encoding();
  }

  /**
   * Two texts as one sequence, with the checkpoint's special pieces and segment ids. If there would
   * be more than so many ids, the longer text loses its end first.
   */
  public Encoding encodePair(String first, String second, int maxPieces) {
    return encodePairWithOffsets(first, second, maxPieces).encoding();
  }

  /** The pieces of {@link #encode}, each with its place in the text. */
  public List<Piece> encodeWithOffsets(String text) {
    return pipeline.encode(List.of(text), Integer.MAX_VALUE).pieces();
  }

  /** The pieces of {@link #encodePair}, each with its place in its text. */
  public Pair encodePairWithOffsets(String first, String second, int maxPieces) {
    return pipeline.encode(List.of(first, second), maxPieces).pair();
  }

  /**
   * Pairs the whole first text with as many windows as it takes to cover the second.
   *
   * @param overlap the pieces that a window shares with the next: transformers' {@code stride}
   * @throws InvalidInputException if the first text leaves the windows no room to advance
   */
  public List<Pair> encodeWindows(String first, String second, int maxPieces, int overlap) {
    if (overlap < 0) {
      throw new IllegalArgumentException("Windows cannot overlap by " + overlap);
    }
    return pipeline.windows(first, second, maxPieces, overlap).stream()
        .map(Sequence::pair)
        .toList();
  }

  /**
   * The text that ids spell, special pieces included. What normalisation took, such as capitals,
   * does not come back.
   *
   * @throws IndexOutOfBoundsException if an id is outside the vocabulary
   */
  public String decode(int... ids) {
    return pipeline.decode(IntStream.of(ids));
  }

  /** The text that ids spell without their {@linkplain #isSpecial special pieces}. */
  public String decodeSkippingSpecials(int... ids) {
    return pipeline.decode(IntStream.of(ids).filter(id -> !isSpecial(id)));
  }

  /**
   * A piece as the vocabulary spells it, such as {@code ##ing} or {@code Ġthe}.
   *
   * @throws IndexOutOfBoundsException if the id is outside the vocabulary
   */
  public String piece(int id) {
    return pipeline.piece(id);
  }

  /** The id of a {@link #piece}, if the vocabulary has it. */
  public OptionalInt id(String piece) {
    return pipeline.id(piece);
  }

  /** Whether a piece is a signal to the encoder, such as {@code [SEP]} or {@code <unk>}. */
  public boolean isSpecial(int id) {
    return pipeline.isSpecial(id);
  }

  /** The id that stands for a hidden word, such as that of {@code [MASK]}, if there is one. */
  public OptionalInt maskId() {
    return pipeline.maskId();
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
