package dev.stemma.transformer.internal.task;

import java.util.ArrayList;
import java.util.List;

/** A run of words that one label covers, with the end excluded. */
public record Chunk(String label, int from, int to) {
  public static final String OUTSIDE = "O";

  /**
   * Reads tags in IOB, BIOES or BILOU. A tag with no such prefix goes on the chunk before it, as
   * {@code I-} does, if the label is the same. {@code O} is in no chunk.
   */
  public static List<Chunk> of(List<String> tags) {
    List<Chunk> chunks = new ArrayList<>();
    boolean open = false;
    for (int i = 0; i < tags.size(); i++) {
      String tag = tags.get(i);
      boolean prefixed = tag.startsWith("-", 1) && "BIESLU".indexOf(tag.charAt(0)) >= 0;
      char place = prefixed ? tag.charAt(0) : 'I';
      String label = prefixed ? tag.substring(2) : tag;
      boolean inside = !tag.equals(OUTSIDE);
      if (inside) {
        boolean goesOn = open && "IEL".indexOf(place) >= 0 && chunks.getLast().label.equals(label);
        chunks.add(new Chunk(label, goesOn ? chunks.removeLast().from : i, i + 1));
      }
      open = inside && "BI".indexOf(place) >= 0;
    }
    return chunks;
  }
}
