package dev.stemma.parser.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stemma.parser.Sentence;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
    return all(
        SentenceReader.open(
            new ByteArrayInputStream(bytes), "in", new Reading(format, charset), null));
  }

  static List<Entry> all(SentenceReader reader) {
    try (reader) {
      return Stream.generate(reader::next).takeWhile(Objects::nonNull).toList();
    }
  }

  static String written(List<Entry> entries) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ConlluWriter writer = new ConlluWriter(bytes);
    for (Entry entry : entries) {
      switch (entry) {
        case Entry.Accepted accepted -> writer.write(accepted.sentence());
        case Entry.Refused refused -> writer.write(refused);
      }
    }
    writer.flush();
    return bytes.toString(UTF_8);
  }

  static List<String> refusals(List<Entry> entries) {
    List<String> messages = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry instanceof Entry.Refused refused && !refused.continuation()) {
        messages.add(refused.toException().getMessage());
      }
    }
    return messages;
  }

  static Sentence sentence(Entry entry) {
    return ((Entry.Accepted) entry).sentence();
  }

  /** The lines that must survive reading and writing. */
  static List<String> content(String text) {
    return text.lines()
        .map(String::stripTrailing)
        .filter(line -> WhiteSpace.skip(line, 0) < line.length() && !line.startsWith("# error = "))
        .toList();
  }
}
