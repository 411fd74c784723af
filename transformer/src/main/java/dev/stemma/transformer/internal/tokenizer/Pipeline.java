package dev.stemma.transformer.internal.tokenizer;

import static dev.stemma.transformer.internal.tokenizer.Vocabulary.NONE;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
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

  private final List<Path> files;
  private final List<Normalizer> normalizers;
  private final List<Normalizer> wordNormalizers;
  private final List<PreTokenizer> preTokenizers;
  private final Model model;
  private final Template template;
  private final List<Integer> prefix;
  private final List<Integer> suffix;
  private final AddedTokenFinder rawTokens = new AddedTokenFinder();
  private final AddedTokenFinder normalizedTokens = new AddedTokenFinder();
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
      Template template) {
    this.files = List.copyOf(files);
    this.normalizers = List.copyOf(normalizers);
    this.wordNormalizers = normalizers.stream().map(Normalizer::insideSentence).toList();
    this.preTokenizers = List.copyOf(preTokenizers);
    this.model = model;
    this.template = template;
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
      throw Refusal.damaged("the vocabulary is empty");
    }
  }

  private void register(int id, AddedToken token) {
    specialIds.set(id, token.special());
    if (token.normalized()) {
      normalizedTokens.put(
          normalize(AlignedText.of(token.content()), normalizers).string(), id, token);
    } else {
      rawTokens.put(token.content(), id, token);
    }
  }

  /** The pieces of a whole sequence. */
  public Pieces encode(String text) {
    Pieces out = new Pieces(text, template.trim());
    prefix.forEach(out::addSpecial);
    tokenize(text, normalizers, id -> !splitsSpecials || !specialIds.get(id), out);
    suffix.forEach(out::addSpecial);
    return out;
  }

  /** The ids and the segment ids of one text or two, cut as transformers' longest_first does. */
  public int[][] encode(List<String> texts, int maxPieces) {
    List<Template.Slot> slots = texts.size() == 1 ? template.single() : template.pair();
    int room = maxPieces - (slots.size() - texts.size());
    if (room < texts.size()) {
      throw new IllegalArgumentException(
          maxPieces + " pieces leave no room beside the special ones");
    }
    int[] first = withoutSpecials(texts.getFirst());
    int[] second = texts.size() == 1 ? new int[0] : withoutSpecials(texts.getLast());
    // The shorter keeps up to half the room, and the longer gets the rest.
    int shorter = Math.min(Math.min(first.length, second.length), room / 2);
    int firstRoom = first.length > second.length ? room - shorter : shorter;
    IntStream.Builder ids = IntStream.builder();
    IntStream.Builder segments = IntStream.builder();
    for (Template.Slot slot : slots) {
      IntStream pieces =
          switch (slot.id()) {
            case Template.Slot.FIRST -> IntStream.of(first).limit(firstRoom);
            case Template.Slot.SECOND -> IntStream.of(second).limit(room - firstRoom);
            default -> IntStream.of(slot.id());
          };
      pieces.forEach(ids.andThen(_ -> segments.add(slot.segment())));
    }
    return new int[][] {ids.build().toArray(), segments.build().toArray()};
  }

  private int[] withoutSpecials(String text) {
    int[] ids = encode(text).ids();
    return Arrays.copyOfRange(ids, prefix.size(), ids.length - suffix.size());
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
    } catch (Refusal refusal) {
      throw refusal.in(files.getFirst());
    }
  }

  private static AlignedText normalize(AlignedText text, List<Normalizer> steps) {
    AlignedText result = text;
    for (Normalizer step : steps) {
      result = step.normalize(result);
      if (result.length() > (long) MAX_GROWTH * text.length()) {
        throw Refusal.tooLarge("the normalizer's output", MAX_GROWTH, "times its input");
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
