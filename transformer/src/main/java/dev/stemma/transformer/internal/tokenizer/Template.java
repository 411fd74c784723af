package dev.stemma.transformer.internal.tokenizer;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * What is done to a finished sequence: the special pieces round it, and the trimming of offsets.
 */
record Template(List<Slot> single, List<Slot> pair, Trim trim) {
  static final Template EMPTY = of("A", "A B:1", _ -> 0, Trim.NONE);

  /** A special piece or one of the two texts, with the segment id that it gets. */
  record Slot(int id, int segment) {
    static final int FIRST = -1;
    static final int SECOND = -2;
  }

  /** From words such as {@code cls_token A sep_token B:1}: a text or a piece, and its segment. */
  static Template of(String single, String pair, ToIntFunction<String> idOf, Trim trim) {
    return new Template(slots(single, idOf), slots(pair, idOf), trim);
  }

  private static List<Slot> slots(String words, ToIntFunction<String> idOf) {
    List<Slot> slots = new ArrayList<>();
    for (String word : words.split(" ", -1)) {
      String[] parts = (word + ":0").split(":", -1);
      int id =
          parts[0].equals("A")
              ? Slot.FIRST
              : parts[0].equals("B") ? Slot.SECOND : idOf.applyAsInt(parts[0]);
      slots.add(new Slot(id, Integer.parseInt(parts[1])));
    }
    return slots;
  }

  List<Integer> prefix() {
    return single.stream().map(Slot::id).takeWhile(id -> id >= 0).toList();
  }

  List<Integer> suffix() {
    return single.stream().map(Slot::id).dropWhile(id -> id >= 0).skip(1).toList();
  }

  /** Which spaces at the ends of a piece are left out of its offsets. */
  enum Trim {
    NONE,
    ALL,
    /** All but a single space that starts the text, since the tokenizer may have added it. */
    ALL_BUT_PREFIX_SPACE;

    static Trim of(boolean trimOffsets, boolean addPrefixSpace) {
      if (!trimOffsets) {
        return NONE;
      }
      return addPrefixSpace ? ALL_BUT_PREFIX_SPACE : ALL;
    }
  }

  /** This template, and then another round its result. */
  Template andThen(Template outer) {
    boolean adds = outer.single.size() > 1;
    return new Template(
        adds
            ? outer.single.stream()
                .flatMap(
                    slot ->
                        slot.id < 0
                            ? single.stream().map(inner -> new Slot(inner.id, slot.segment))
                            : Stream.of(slot))
                .toList()
            : single,
        adds ? outer.pair : pair,
        outer.trim == Trim.NONE ? trim : outer.trim);
  }
}
