package dev.stemma.parser.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Short ways to write input and to read it back. */
final class Texts {
  static final String NEXT = rows("1 Next _ _ _ _ 0 root _ _\n\n");

  private Texts() {}

  /** Makes tabs of the spaces in all lines but comments, and spaces of tildes. */
  static String rows(String text) {
    return text.lines()
        .map(
            line ->
                (line.startsWith("#") ? line : line.replace(' ', '\t').replace('~', ' ')) + "\n")
        .collect(Collectors.joining());
  }

  static String unannotated(int words) {
    return IntStream.rangeClosed(1, words)
        .mapToObj(id -> id + "\tw" + "\t_".repeat(8) + "\n")
        .collect(Collectors.joining());
  }

  static List<Entry> read(String text, InputFormat format) {
    return read(text.getBytes(UTF_8), format, null);
  }

  static List<Entry> read(byte[] bytes, InputFormat format, @Nullable Charset charset) {
    Input input = Input.of(new ByteArrayInputStream(bytes), "in").withFormat(format);
    return all(charset == null ? input : input.withEncoding(charset));
  }

  static List<Entry> all(Input input) {
    try (Stream<Entry> entries = input.entries()) {
      return entries.toList();
    }
  }

  static String written(List<Entry> entries) {
    return OutputFormat.CONLLU.format(entries);
  }

  /** Where the first sentence stands. */
  static Place place(String text, InputFormat format) {
    return ((Item.Found)
            ItemReader.of(
                    LineReader.of(text, "in"), format, new DocumentReader.Options(null, null, ""))
                .next())
        .place();
  }

  static List<String> refusals(List<Entry> entries) {
    List<String> messages = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry instanceof Rejected refused && !refused.continuation()) {
        messages.add(refused.message());
      }
    }
    return messages;
  }

  static Sentence sentence(Entry entry) {
    return entry.sentence();
  }

  /** The lines that must survive reading and writing. */
  static List<String> content(String text) {
    return text.lines()
        .map(String::stripTrailing)
        .filter(line -> WhiteSpace.skip(line, 0) < line.length() && !line.startsWith("# error = "))
        .toList();
  }
}
