package dev.stemma.spark.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Parser;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;

/**
 * An entry on its way through the parser.
 *
 * @param origin the values of the columns that go with it, which may be null
 * @param position its place in the order of the input
 */
public record Item(List<?> origin, long position, Entry entry) {
  /** Parses a task's items in order and in bounded memory, as Spark pulls them. */
  public static Stream<Item> parse(Parser parser, Stream<Item> items) {
    Queue<Item> waiting = new ArrayDeque<>();
    return parser
        .parseEntries(items.peek(waiting::add).map(Item::entry))
        .map(
            parsed -> {
              Item item = waiting.remove();
              return new Item(item.origin, item.position, parsed);
            });
  }
}
