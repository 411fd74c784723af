package dev.stemma.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.Span;
import dev.stemma.tensor.DeviceOptions;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The bundled model with batches side by side, however many cores there really are. */
class ManyCoresTest {
  private static final DeviceOptions CPU = DeviceOptions.defaults().withName("cpu");
  private static final Input TABLE =
      Input.ofText(
              IntStream.range(0, 30)
                  .mapToObj(
                      n -> "d%d,\"%s %s\",k%d\n".formatted(n, sentence(n), sentence(n + 50), n))
                  .collect(joining("", "id,text,key\n", "")),
              "table")
          .withFormat(InputFormat.TABLE);

  private static Parser parser;
  private static List<Sentence> onOneThread;

  @BeforeAll
  static void load() {
    ParseOptions scored = ParseOptions.defaults().withScores(true);
    parser = Parser.english(CPU.withThreads(5)).with(scored);
    try (Parser alone = Parser.english(CPU.withThreads(1))) {
      onOneThread = alone.with(scored).parse(TABLE).toList();
    }
  }

  @AfterAll
  static void close() {
    parser.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"CONLLU", "JSON", "CSV"})
  void theOutputIsThatOfOneThread(OutputFormat format) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (SentenceWriter out = SentenceWriter.of(bytes, "out", format)) {
      parser.parse(List.of(TABLE), out);
      out.finish();
    }

    assertThat(bytes.toString(UTF_8)).isEqualTo(format.format(onOneThread));
  }

  @Test
  void theCallerWritesWhatOtherThreadsHavePrepared() {
    Set<Thread> preparing = ConcurrentHashMap.newKeySet();
    Set<Thread> writing = ConcurrentHashMap.newKeySet();
    SentenceWriter watched =
        new SentenceWriter() {
          @Override
          public void write(Entry entry) {
            writing.add(Thread.currentThread());
          }

          @Override
          public Runnable prepare(Entry entry) {
            preparing.add(Thread.currentThread());
            return () -> write(entry);
          }
        };

    parser.parse(List.of(TABLE), watched);

    assertThat(preparing).hasSizeGreaterThan(1).doesNotContain(Thread.currentThread());
    assertThat(writing).containsExactly(Thread.currentThread());
  }

  @Test
  void theWindowsOfALongParagraphLeaveNoTrace() {
    List<String> given = IntStream.range(0, 600).mapToObj(ManyCoresTest::sentence).toList();
    String text = String.join(" ", given);
    int[] codePoints = text.codePoints().toArray();

    List<Sentence> found =
        parser
            .split(
                Input.ofText(text, "text").withFormat(InputFormat.TEXT).withCodePointOffsets(true))
            .map(Entry::sentence)
            .toList();

    assertThat(text).hasSizeGreaterThan(2 * 16_384);
    assertThat(found).map(Sentence::text).isEqualTo(given);
    assertThat(found)
        .filteredOn(s -> s.comments().contains("# newpar"))
        .containsExactly(found.getFirst());
    for (Sentence sentence : found) {
      Span first = sentence.span(sentence.words().getFirst()).orElseThrow();
      Span last = sentence.span(sentence.words().getLast()).orElseThrow();
      assertThat(new String(codePoints, (int) first.start(), (int) (last.end() - first.start())))
          .isEqualTo(sentence.text());
    }
  }

  @Test
  void aShortParagraphKeepsItsNeighboursLanguageFarIntoAText() {
    String text =
        """
        Elle veut partir demain matin avec ses deux enfants.

        Bon.

        Nous ne savons pas encore quand ils vont revenir.

        """
            .repeat(120);

    try (Parser any = Parser.automatic(CPU.withThreads(3))) {
      assertThat(any.split(Input.ofText(text, "text").withFormat(InputFormat.TEXT)))
          .map(entry -> entry.sentence().comment("lang").orElse("en"))
          .hasSize(360)
          .containsOnly("fr");
    }
  }

  /** Its commas make it likely that a window ends inside it. */
  private static String sentence(int n) {
    return "They bought pears, plums, figs, a 🍋 and %d apples, and we didn't.".formatted(n + 2);
  }
}
