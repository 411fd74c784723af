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
public record KeyedEntry(List<?> origin, long position, Entry entry) {
  /** Parses a task's items in order and in bounded memory, as Spark pulls them. */
  public static Stream<KeyedEntry> parse(Parser parser, Stream<KeyedEntry> items) {
    Queue<KeyedEntry> waiting = new ArrayDeque<>();
    return parser
        .parseEntries(items.peek(waiting::add).map(KeyedEntry::entry))
        .map(
            parsed -> {
              KeyedEntry item = waiting.remove();
              return new KeyedEntry(item.origin, item.position, parsed);
            });
  }
}
