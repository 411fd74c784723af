package dev.stemma.parser.internal.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Conllu;
import dev.stemma.parser.Entry;
import dev.stemma.parser.FullModels;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.TreeMerge;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.text.BreakIterator;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawTextTest {
  private static final Pattern SPACE = Pattern.compile("\\p{IsWhite_Space}+");
  private static final List<String> AWKWARD =
      List.of(
          " ",
          " ",
          " ",
          "\n",
          "\n\n",
          "\r\n",
          "\r",
          "\t",
          "\u2028",
          "\u00a0",
          "\u0085",
          "\u3000",
          "\u200b",
          "\u0301",
          "\0",
          "#",
          "_",
          "|",
          "a",
          "ob",
          "The",
          ".",
          "漢",
          "e\u0301",
          "👩‍👩‍👧",
          "🇫🇷",
          "👍🏽",
          "\u0600",
          "கொ",
          "\u1112\u1161\u11ab",
          "[SEP]");

  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final Segmenter segmenter = FullModels.segmenter(device, true);

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void anyStringComesOutOnceAndInOrderInWellFormedTrees() {
    RandomGenerator random = new SplittableRandom(7);
    Annotator all =
        new Annotator(
            segmenter,
            FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, EnumSet.allOf(Task.class)),
            null);
    int ranges = 0;
    for (int i = 0; i < 200; i++) {
      String text =
          Stream.generate(() -> piece(random))
              .limit(random.nextInt(40))
              .collect(Collectors.joining());
      List<Sentence> sentences =
          ParsingPipeline.parseAll(
              all,
              Decoding.DEFAULT,
              split(text, i % 2 == 0 ? InputFormat.TEXT : InputFormat.LINES));
      assertCovers(text, sentences);
      for (Sentence sentence : sentences) {
        List<Edge> tree =
            sentence.words().stream().map(w -> new Edge(w.head(), w.id(), w.relation())).toList();
        assertThat(TreeMerge.reachable(tree).cardinality()).isEqualTo(tree.size() + 1);
        assertThat(tree).filteredOn(arc -> arc.head() == 0).hasSize(1);
        ranges += sentence.multiwordTokens().size();
      }
      String written = sentences.stream().map(Sentence::toConllu).collect(Collectors.joining());
      assertThat(Input.ofText(written, "out").withFormat(InputFormat.CONLLU).sentences())
          .isEqualTo(sentences);
    }
    assertThat(ranges).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noCharacterIsLostOrRepeatedWhereWindowsMeet(boolean spaced) {
    RandomGenerator random = new SplittableRandom(11);
    String text =
        Stream.generate(() -> piece(random))
            .filter(piece -> !SPACE.matcher(piece).find() || (spaced && piece.equals(" ")))
            .limit(16_000)
            .collect(Collectors.joining());

    assertThat(text).hasSizeGreaterThan(17_000);
    assertCovers(text, split(text, InputFormat.TEXT));
  }

  @ParameterizedTest
  @ValueSource(strings = {"NOTHING", "TOKEN", "SENTENCE"})
  void endlessInputIsSplitWithinTheLimits(Boundary always) {
    float[] bias = new float[3];
    bias[always.output()] = 1e4f;
    segmenter.parameters().valuesByName().get("boundaries.bias").set(bias);
    String text = "x😀".repeat(6_000) + " ".repeat(40_000) + "to go\n".repeat(3_000);
    List<Sentence> sentences = split(text, InputFormat.TEXT);
    assertCovers(text, sentences);
    assertThat(sentences).allMatch(sentence -> sentence.words().size() <= Limits.SENTENCE_WORDS);
    assertThat(sentences)
        .filteredOn(sentence -> sentence.comments().contains("# newpar"))
        .hasSize(1);
  }

  @Test
  void blankLinesEndParagraphsAndInLinesEachLineIsASentence() {
    segmenter.parameters().valuesByName().get("boundaries.bias").set(0, 1e4f, 0);
    String text = "\ufeffx y\r\nz\r\n \r\nw";
    assertThat(split(text, InputFormat.AUTO))
        .extracting(Sentence::comments)
        .containsExactly(
            List.of("# newpar", "# sent_id = 1", "# text = x y z"),
            List.of("# newpar", "# sent_id = 2", "# text = w"));
    List<Sentence> lines = split(text, InputFormat.LINES);
    assertThat(lines)
        .extracting(Sentence::forms)
        .containsExactly(List.of("x", "y"), List.of("z"), List.of("w"));
    assertThat(lines.getLast().span(lines.getLast().words().getFirst())).contains(new Span(12, 13));
  }

  @Test
  void offsetsSkipTheByteOrderMarkOfAFileButNotOfAString() {
    String text = "\ufeff\ufeffx";
    Sentence inString = split(text, InputFormat.TEXT).getFirst();
    assertThat(inString.span(inString.words().getFirst())).contains(new Span(2, 3));

    InputStream file = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));

    Sentence inFile = Conllu.split(Input.of(file, "in"), segmenter).toList().getFirst().sentence();
    assertThat(inFile.span(inFile.words().getFirst())).contains(new Span(1, 2));
  }

  @Test
  void aSpaceEndsATokenUnlessTheDataHadTokensWithSpaces() {
    Segmenter strict = FullModels.segmenter(device, false);
    Stream.of(segmenter, strict)
        .forEach(s -> s.parameters().valuesByName().get("boundaries.bias").set(1e4f, 0, 0));
    List<Passage> text = List.of(new Passage("10\u00a0  000", true));
    assertThat(segmenter.segment(text).getFirst())
        .extracting(Token::form)
        .containsExactly("10 000");
    assertThat(strict.segment(text).getFirst())
        .extracting(Token::form)
        .containsExactly("10", "000");
  }

  @Test
  void aBadByteRefusesItsLineAndTheRestIsRead() {
    byte[] bytes = "x\ncafé y\nz".getBytes(StandardCharsets.ISO_8859_1);
    try (Stream<Entry> entries =
        Conllu.split(Input.of(new ByteArrayInputStream(bytes), "in"), segmenter)) {
      Iterator<Entry> reader = entries.iterator();
      assertThat(reader.next().sentence().forms()).containsExactly("x");
      Entry refused = reader.next();
      assertThatThrownBy(refused::sentence)
          .hasMessageStartingWith("in:2: \\xE9")
          .hasMessageContaining("`withEncoding");
      assertThat(((Rejected) refused).lines()).contains("1\tcaf\\xE9\t", "2\ty\t");
      assertThat(reader.next().sentence().forms()).containsExactly("z");
      assertThat(reader).isExhausted();
    }
  }

  @Test
  void halfACharacterIsRefused() {
    assertThatThrownBy(() -> split("a\ud800", InputFormat.TEXT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("unpaired surrogate");
  }

  private List<Sentence> split(String text, InputFormat format) {
    return Conllu.split(Input.ofText(text, "in").withFormat(format), segmenter)
        .map(Entry::sentence)
        .toList();
  }

  private static String piece(RandomGenerator random) {
    int any = random.nextInt(random.nextBoolean() ? 0xD800 : Character.MAX_CODE_POINT);
    boolean usable = Character.getType(any) != Character.SURROGATE && any != 0xFEFF;
    return usable && random.nextInt(4) == 0
        ? Character.toString(any)
        : AWKWARD.get(random.nextInt(AWKWARD.size()));
  }

  /** The tokens are the text's, at their offsets, with only white space between them. */
  private static void assertCovers(String text, List<Sentence> sentences) {
    BreakIterator graphemes = BreakIterator.getCharacterInstance(Locale.ROOT);
    graphemes.setText(text);
    int at = 0;
    for (Sentence sentence : sentences) {
      int first = -1;
      for (SurfaceToken token : SurfaceToken.of(sentence)) {
        Span span = sentence.span(token.words().getLast()).orElseThrow();
        int start = (int) span.start();
        assertThat(WhiteSpace.skip(text, at)).isEqualTo(start);
        first = first < 0 ? start : first;
        at = (int) span.end();
        assertThat(token.form())
            .isEqualTo(SPACE.matcher(text.substring(start, at)).replaceAll(" "));
        boolean spaceAfter = at == text.length() || WhiteSpace.is(text.charAt(at));
        assertThat(token.hasSpaceAfter()).isEqualTo(spaceAfter);
        assertThat(spaceAfter || text.length() > 1_000 || graphemes.isBoundary(at)).isTrue();
      }
      assertThat(sentence.comments())
          .contains("# text = " + SPACE.matcher(text.substring(first, at)).replaceAll(" "));
    }
    assertThat(WhiteSpace.skip(text, at)).isEqualTo(text.length());
  }
}
