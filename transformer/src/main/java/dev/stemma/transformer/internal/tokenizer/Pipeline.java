package dev.stemma.transformer.internal.tokenizer;

import static dev.stemma.transformer.internal.tokenizer.Vocabulary.NONE;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.internal.tokenizer.Sequence.Range;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The way from text to pieces: find the added tokens, normalise what lies between them, cut that
 * into words, cut each word into pieces, and put the special pieces round the whole. Immutable.
 */
public final class Pipeline {
  /** How many times longer normalisation may make a text. Unicode's own worst is 18. */
  private static final int MAX_GROWTH = 64;

  /** The characters that are read at first of a text that will be truncated. */
  private static final int FIRST_READ = 1 << 16;

  private final List<Path> files;
  private final List<Normalizer> normalizers;
  private final List<Normalizer> wordNormalizers;
  private final List<PreTokenizer> preTokenizers;
  private final Model model;
  private final Template template;
  private final AddedVocabulary added;
  private final Detokenizer decoder;
  private final List<Integer> prefix;
  private final List<Integer> suffix;
  private final AddedTokenFinder rawTokens = new AddedTokenFinder();
  private final AddedTokenFinder normalizedTokens = new AddedTokenFinder();
  private final Map<Integer, String> normalizedSpellings = new HashMap<>();
  private final Map<String, Integer> normalizedIds = new HashMap<>();
  private final BitSet specialIds = new BitSet();
  private final boolean splitsSpecials;
  private final int unknownId;
  private final int vocabularySize;

  /** The first of the files is the one with the vocabulary, and is named in refusals. */
  Pipeline(
      List<Path> files,
      List<Normalizer> normalizers,
      List<PreTokenizer> preTokenizers,
      Model model,
      AddedVocabulary added,
      Template template,
      Detokenizer decoder) {
    this.files = List.copyOf(files);
    this.normalizers = List.copyOf(normalizers);
    this.wordNormalizers = normalizers.stream().map(Normalizer::insideSentence).toList();
    this.preTokenizers = List.copyOf(preTokenizers);
    this.model = model;
    this.template = template;
    this.added = added;
    this.decoder = decoder;
    splitsSpecials = added.splitsSpecials();
    added.tokens().forEach(this::register);
    prefix = template.prefix();
    suffix = template.suffix();
    prefix.forEach(specialIds::set);
    suffix.forEach(specialIds::set);
    if (model.unknownId() != NONE) {
      specialIds.set(model.unknownId());
    }
    // Byte-level models spell everything and so name no unknown piece, but they usually hold one.
    unknownId =
        IntStream.of(
                model.unknownId(), added.id("<unk>"), added.id("[UNK]"), specialIds.nextSetBit(0))
            .filter(id -> id != NONE)
            .findFirst()
            .orElse(0);
    vocabularySize = Math.max(added.size(), specialIds.length());
    if (model.vocabulary().size() == 0) {
      throw FileFault.damaged("the vocabulary is empty");
    }
  }

  private void register(int id, AddedToken token) {
    specialIds.set(id, token.special());
    if (token.normalized()) {
      String spelling = normalize(AlignedText.of(token.content()), normalizers).string();
      normalizedTokens.put(spelling, id, token);
      normalizedSpellings.put(id, spelling);
      normalizedIds.put(spelling, id);
    } else {
      rawTokens.put(token.content(), id, token);
    }
  }

  /** A text's pieces, with no special ones round them. */
  private Pieces pieces(String text) {
    Pieces out = new Pieces(text, template.trim());
    tokenize(text, normalizers, id -> !splitsSpecials || !specialIds.get(id), out);
    return out;
  }

  /** A text's first pieces, or more. It stops reading once they lie far from where it stopped. */
  private Pieces atLeast(int count, String text) {
    for (long read = FIRST_READ; read < text.length(); read *= 2) {
      Pieces start = pieces(text.substring(0, (int) read));
      if (start.size() > count && start.get(count).end() <= read / 2) {
        return start;
      }
    }
    return pieces(text);
  }

  /** One text or two between the special pieces, cut as transformers' longest_first does. */
  public Sequence encode(List<String> texts, int maxPieces) {
    List<Template.Slot> slots = texts.size() == 1 ? template.single() : template.pair();
    int room = maxPieces - (slots.size() - texts.size());
    if (room < texts.size()) {
      throw new IllegalArgumentException(
          maxPieces + " pieces leave no room beside the special ones");
    }
    Pieces first = atLeast(room, texts.getFirst());
    Pieces second = atLeast(room, texts.size() == 1 ? "" : texts.getLast());
    // The shorter keeps up to half the room, and the longer gets the rest.
    int shorter = Math.min(Math.min(first.size(), second.size()), room / 2);
    int firstRoom = first.size() > second.size() ? room - shorter : shorter;
    return new Sequence(
        slots, new Range(first, 0, firstRoom), new Range(second, 0, room - firstRoom));
  }

  /** The whole first text beside each window of the second, as transformers' only_second. */
  public List<Sequence> windows(String firstText, String secondText, int maxPieces, int overlap) {
    Pieces first = atLeast(maxPieces, firstText);
    int room = maxPieces - (template.pair().size() - 2) - first.size();
    Pieces second = pieces(secondText);
    if (room < 0 || (room < second.size() && room <= overlap)) {
      throw new InvalidInputException(
          "The first text leaves no room in %d pieces for windows that overlap by %d. Shorten it."
              .formatted(maxPieces, overlap));
    }
    List<Sequence> windows = new ArrayList<>();
    for (int from = 0; ; from += room - overlap) {
      windows.add(
          new Sequence(
              template.pair(), new Range(first, 0, maxPieces), new Range(second, from, room)));
      if (second.size() - from <= room) {
        return windows;
      }
    }
  }

  public String decode(IntStream ids) {
    try {
      return decoder.decode(ids.mapToObj(this::piece).toList());
    } catch (FileFault fault) {
      throw fault.in(files.getFirst());
    }
  }

  public String piece(int id) {
    return normalizedSpellings.getOrDefault(
        id, added.piece(Objects.checkIndex(id, vocabularySize)));
  }

  public OptionalInt id(String piece) {
    int id = added.id(piece);
    return optional(id == NONE ? normalizedIds.getOrDefault(piece, NONE) : id);
  }

  public OptionalInt maskId() {
    return optional(added.maskId());
  }

  public boolean isSpecial(int id) {
    return added.isSpecial(id);
  }

  private static OptionalInt optional(int id) {
    return id == NONE ? OptionalInt.empty() : OptionalInt.of(id);
  }

  /** The ids of a word that follows a space. It cannot spell a special piece. */
  public int[] encodeWord(String word) {
    String spaced = word.isEmpty() ? "" : " " + word;
    Pieces out = new Pieces(spaced, Template.Trim.NONE);
    tokenize(spaced, wordNormalizers, id -> !specialIds.get(id), out);
    return out.ids();
  }

  private void tokenize(String input, List<Normalizer> steps, IntPredicate allowed, Pieces out) {
    Consumer<AlignedText> toModel = word -> model.tokenize(word, allowed, out);
    Consumer<AlignedText> toWords = text -> split(text, 0, toModel);
    Consumer<AlignedText> toNormalizer =
        text -> normalizedTokens.split(normalize(text, steps), allowed, out, toWords);
    try {
      rawTokens.split(AlignedText.of(input), allowed, out, toNormalizer);
    } catch (FileFault fault) {
      throw fault.in(files.getFirst());
    }
  }

  private static AlignedText normalize(AlignedText text, List<Normalizer> steps) {
    AlignedText result = text;
    for (Normalizer step : steps) {
      result = step.normalize(result);
      if (result.length() > (long) MAX_GROWTH * text.length()) {
        throw FileFault.tooLarge("the normalizer's output", MAX_GROWTH, "times its input");
      }
    }
    return result;
  }

  /** Runs the pre-tokenizers from {@code step} on. */
  private void split(AlignedText text, int step, Consumer<AlignedText> words) {
    if (step == preTokenizers.size()) {
      words.accept(text);
    } else {
      preTokenizers.get(step).split(text, part -> split(part, step + 1, words));
    }
  }

  public List<Integer> prefix() {
    return prefix;
  }

  public List<Integer> suffix() {
    return suffix;
  }

  public int unknownId() {
    return unknownId;
  }

  public int vocabularySize() {
    return vocabularySize;
  }

  List<Path> files() {
    return files;
  }
}
