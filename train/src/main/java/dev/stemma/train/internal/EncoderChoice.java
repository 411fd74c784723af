package dev.stemma.train.internal;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.Typography;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.data.Corpus;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.transformer.Tokenizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Matches an encoder to the data's language. Of several treebanks, the worst served decides. */
public final class EncoderChoice {
  /** Stands for an encoder's name until the data has been read. */
  public static final String OPEN = "(to be chosen)";

  static final String ENGLISH = "sentence-transformers/all-MiniLM-L6-v2";
  static final String MULTILINGUAL = "FacebookAI/xlm-roberta-base";

  /** Common in every kind of English, and hardly words in other languages. */
  private static final Set<String> ENGLISH_WORDS =
      Set.of("the", "and", "that", "with", "you", "this", "it", "they", "from", "what", "would");

  private static final double ENGLISH_SHARE = 0.04;
  private static final double UNKNOWN_SHARE_NOTED = 0.02;
  private static final double UNKNOWN_SHARE_REFUSED = 0.2;
  private static final int SENTENCES_SAMPLED = 1_000;
  private static final int LONGEST_WORD_READ = 100;

  private EncoderChoice() {}

  static String choose(Corpus data, TrainingListener listener) {
    double share =
        shares(data, word -> ENGLISH_WORDS.contains(word.toLowerCase(Locale.ROOT))).min().orElse(0);
    if (share >= ENGLISH_SHARE) {
      listener.noted(
          "Encoder: %s, because the data is English, and this one is small and fast. Set `fromEncoder` for another."
              .formatted(ENGLISH));
      return ENGLISH;
    }
    listener.noted(
        "Encoder: %s, because the data is not all English, and this one reads 100 languages. Set `fromEncoder` for another."
            .formatted(MULTILINGUAL));
    return MULTILINGUAL;
  }

  /** A model that sees one unknown piece for most words trains with no error, and is bad. */
  public static void requireReadable(
      Tokenizer tokenizer, Corpus data, boolean allowed, TrainingListener listener) {
    double share = shares(data, word -> isUnknown(tokenizer, word)).max().orElse(0);
    String finding =
        "The encoder turns %d%% of a treebank's words into its unknown piece"
            .formatted(Math.round(100 * share));
    if (share > UNKNOWN_SHARE_REFUSED && !allowed) {
      throw new InvalidInputException(
          ("%s, so it cannot learn this data well. Set `fromEncoder` to one that reads the language,"
                  + " such as %s, or train all the same with `allowUnknownWords()`.")
              .formatted(finding, MULTILINGUAL));
    }
    if (share > UNKNOWN_SHARE_NOTED) {
      listener.noted(finding + ", which will cost accuracy.");
    }
  }

  private static boolean isUnknown(Tokenizer tokenizer, String word) {
    int[] ids = tokenizer.encodeWord(word.substring(0, Math.min(word.length(), LONGEST_WORD_READ)));
    return IntStream.of(ids).anyMatch(id -> id == tokenizer.unknownId());
  }

  /** For each treebank, the share of such words in a sample. */
  private static DoubleStream shares(Corpus data, Predicate<String> such) {
    return samples(data)
        .mapToDouble(
            sample ->
                sample.stream()
                    .limit(SENTENCES_SAMPLED)
                    .flatMap(sentence -> Typography.fold(sentence).forms().stream())
                    .mapToInt(word -> such.test(word) ? 1 : 0)
                    .average()
                    .orElse(0));
  }

  private static Stream<List<Sentence>> samples(Corpus data) {
    if (data instanceof GoldCorpus gold) {
      return gold.sampled().stream().map(treebank -> GoldCorpus.shuffle(treebank, 0));
    }
    List<Sentence> sample = new ArrayList<>();
    data.shuffled(0, sentence -> sample.add(sentence) && sample.size() < SENTENCES_SAMPLED);
    return Stream.of(sample);
  }
}
