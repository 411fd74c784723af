package dev.stemma.parser.internal.io;

import static dev.stemma.parser.InputFormat.AUTO;
import static dev.stemma.parser.InputFormat.CONLLU;
import static dev.stemma.parser.internal.io.Texts.NEXT;
import static dev.stemma.parser.internal.io.Texts.read;
import static dev.stemma.parser.internal.io.Texts.refusals;
import static dev.stemma.parser.internal.io.Texts.rows;
import static dev.stemma.parser.internal.io.Texts.sentence;
import static dev.stemma.parser.internal.io.Texts.written;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConlluReaderTest {
  private static final String CLEAN =
      rows(
          """
          # sent_id = 1
          #no space
          0.1 _ _ _ _ _ _ _ 1:dep _
          1-2 Au _ _ _ Typo=Yes _ _ _ Note=a~b
          1 à à ADP P _ 3 case 3:case _
          1.1 va aller VERB _ Mood=Ind _ _ 0:root CopyOf=3
          1.2 _ _ _ _ _ _ _ 1.1:dep _
          2 le le DET D Gender=Masc 3 det 3:det _
          3 café café NOUN N _ 0 root 0:root SpaceAfter=No
          3.1 _ _ _ _ _ _ _ 3:dep _

          1 _ _ _ _ _ _ _ _ _
          2 # _ _ _ _ 99 x _ _
          3 10~000 _ _ _ _ 3 _ _ _
          4 😀\u2028\u0085\u200B _ _ _ _ 0 ROOT 0 ROOT

          """);

  @Test
  void readsEveryColumnAndWritesItBack() {
    List<Entry> entries = read(CLEAN, AUTO);
    Sentence first = sentence(entries.getFirst());
    assertThat(first.words().get(1))
        .isEqualTo(new Word(2, "le", "le", "DET", "D", "Gender=Masc", 3, "det", "3:det", "_"));
    assertThat(first.multiwordTokens())
        .containsExactly(new MultiwordToken(1, 2, "Au", "Typo=Yes", "Note=a b"));
    assertThat(first.emptyNodes())
        .hasSize(4)
        .contains(
            new EmptyNode(1, 1, "va", "aller", "VERB", "_", "Mood=Ind", "0:root", "CopyOf=3"));
    assertThat(sentence(entries.get(1)).forms()).startsWith("_", "#", "10 000").hasSize(4);
    assertThat(written(entries)).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void knowsTheLineOfEachWord(String lineBreak) {
    String text = ("\n" + CLEAN).replace("\n", lineBreak);
    List<Entry> entries = read(text, AUTO);
    assertThat(Texts.place(text, AUTO).ofWord(2)).isEqualTo("in:9");
    assertThat(Texts.place(text, AUTO)).hasToString("in:2");
    assertThat(written(entries)).isEqualTo(CLEAN);
  }

  static Stream<String> untidy() {
    return Stream.of(
        "\uFEFF" + CLEAN,
        CLEAN.replace("\n\n1", "\n\n\uFEFF1"),
        CLEAN.replace("\n\n1", "\n\uFEFF1"),
        CLEAN + "\uFEFF",
        CLEAN.stripTrailing(),
        "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\t\r\n"));
  }

  @ParameterizedTest
  @MethodSource("untidy")
  void readsUntidyFilesAsTheCleanOne(String text) {
    assertThat(written(read(text, AUTO))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkDecidesTheEncoding(String name) {
    byte[] joined = ("\uFEFF" + CLEAN).repeat(2).getBytes(Charset.forName(name));
    assertThat(written(read(joined, AUTO, null))).isEqualTo(CLEAN.repeat(2));
    assertThat(written(read(joined, AUTO, ISO_8859_1))).isEqualTo(CLEAN.repeat(2));
  }

  @Test
  void readsAStreamThatGivesOneByteAtATime() {
    InputStream slow =
        new ByteArrayInputStream(CLEAN.replace("\n", "\r\n").getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            return super.read(into, offset, Math.min(length, 1));
          }

          @Override
          public synchronized int available() {
            return 0;
          }
        };
    assertThat(written(Texts.all(Input.of(slow, "in")))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "xz", "bzip2"})
  void readsJoinedArchivesAndRefusesDamagedOnes(String kind) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int part = 0; part < 2; part++) {
      try (OutputStream out =
          new CompressorStreamFactory().createCompressorOutputStream(kind, bytes)) {
        out.write(CLEAN.getBytes(UTF_8));
      }
    }
    byte[] archive = bytes.toByteArray();
    assertThat(written(read(archive, AUTO, null))).isEqualTo(CLEAN.repeat(2));

    byte[] flipped = archive.clone();
    flipped[archive.length - 40] ^= 1;
    byte[] secondHeader = archive.clone();
    secondHeader[archive.length / 2] ^= 1;
    for (byte[] damaged :
        List.of(
            flipped,
            secondHeader,
            Arrays.copyOf(archive, 8),
            Arrays.copyOf(archive, archive.length - 30))) {
      assertThatThrownBy(() -> read(damaged, CONLLU, null))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("compressed data");
    }
  }

  @Test
  void refusesBadBytesByLineAndKeepsTheirValues() {
    String text = NEXT + rows("# text = café\n1 café _ _ _ _ _ _ _ _\n\n") + NEXT;
    List<Entry> entries = read(text.getBytes(ISO_8859_1), AUTO, null);
    assertThat(refusals(entries))
        .singleElement()
        .asString()
        .startsWith("in:3: \\xE9 is not valid UTF-8")
        .contains("`withEncoding");
    assertThat(written(entries).replaceAll("# error = .*\n", ""))
        .isEqualTo(text.replace("é", "\\xE9"));
    assertThat(written(read(text.getBytes(ISO_8859_1), AUTO, ISO_8859_1))).isEqualTo(text);
  }

  @Test
  void refusesACharacterThatTheEndOfTheFileCuts() {
    byte[] bytes = (NEXT.strip() + "é").getBytes(UTF_8);
    assertThat(refusals(read(Arrays.copyOf(bytes, bytes.length - 1), AUTO, null)))
        .singleElement()
        .asString()
        .startsWith("in:1: \\xC3");
  }

  @Test
  void needsTheEncodingOfUtf16WithoutAMark() {
    byte[] bytes = CLEAN.getBytes(UTF_16LE);
    assertThatThrownBy(() -> read(bytes, CONLLU, null))
        .hasMessageContaining("`withEncoding(UTF-16LE)`");
    assertThat(written(read(bytes, AUTO, UTF_16LE))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      1 a _ _ _ _ _ _ _                       | 1 | found 9
      1 a _ _ _ _ _ _ _ _ _                   | 1 | found 11
      1~a~_~_~_~_~_~_~_~_                     | 1 | found 1
      1 a  _ _ _ _ _ _ _                      | 1 | LEMMA is empty
      1 a _ _ _ _ 0 ~root _ _                 | 1 | with a space
      1 a _ _ _ _ -1 x _ _                    | 1 | HEAD is
      1 a _ _ _ _ 99999999999 x _ _           | 1 | HEAD is
      01 a*                                   | 1 | expected ID 1
      1 a*;1 b*;2 c*                          | 2 | expected ID 2
      1 a*;# late;2 b*                        | 2 | a comment stands among
      "# alone"                               | 1 | no words
      1 a*;1-2 ab*;2 b*                       | 2 | range from word 2
      1-x a*;1 a*                             | 1 | range from word 1
      1-3 ab*;1 a*;2 b*                       | 1 | ends at word 3
      1-2 ab*;1 a*;2-3 bc*;2 b*;3 c*          | 3 | overlaps
      1-2 ab _ X _ _ _ _ _ _;1 a*;2 b*        | 1 | has no UPOS
      1 a*;1.2 b*                             | 2 | expected empty node 1.1
      1-2 ab*;0.1 x*;1 a*;2 b*                | 2 | parts a range
      1 a*;1.1 b _ _ _ _ 1 _ _ _              | 2 | has no HEAD
      """)
  void refusesByLineKeepsTheLinesAndReadsOn(String lines, int line, String cause) {
    String broken = rows(lines.replace("*", " _".repeat(8)).replace(';', '\n'));
    assertRefusedAndKept(broken, line, cause);
  }

  @Test
  void takesTwoThousandWordsAndNoMore() {
    assertThat(sentence(read(Texts.unannotated(2_000), AUTO).getFirst()).words()).hasSize(2_000);
    assertRefusedAndKept(Texts.unannotated(2_001), 2_001, "2,000 words");
  }

  @Test
  void passesAHugeSentenceThroughInBoundedParts() {
    List<Entry> entries = assertRefusedAndKept(Texts.unannotated(150_000), 2_001, "2,000 words");
    assertThat(entries.subList(0, entries.size() - 1))
        .hasSizeGreaterThan(2)
        .allMatch(part -> ((Rejected) part).lines().length() < 1_100_000);
    assertRefusedAndKept("#\n".repeat(100_001) + Texts.unannotated(1), 100_001, "100,000 lines");
  }

  @Test
  void takesALineOfSixteenMebibytesAndNoMore() {
    String longest = "# " + "é".repeat((8 << 20) - 1);
    assertThat(refusals(read(longest + "\n" + NEXT, AUTO))).isEmpty();
    assertRefusedAndKept(longest + "x\n" + Texts.unannotated(1), 1, "16 MiB");
    assertRefusedAndKept(Texts.unannotated(1) + longest + " ".repeat(3 << 20) + "x\n", 2, "16 MiB");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Plain words .\n",
        "# heading\n\n1 fine day\n",
        "#hashtag only\n",
        "1\tfirst item\n"
      })
  void autoRefusesWhatIsNotConllu(String text) {
    assertThatThrownBy(() -> read(text, AUTO))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("in: this is raw text", "`withFormat(TOKENS)`");
  }

  @Test
  void autoTrustsTheNameOrTheFirstWordLine(@TempDir Path folder) throws IOException {
    Path named = Files.writeString(folder.resolve("a.CoNLLU"), "Plain words .\n");
    assertThat(refusals(Texts.all(Input.of(named))))
        .singleElement()
        .asString()
        .startsWith(named + ":1: expected 10 columns");
    assertThat(refusals(read("# a\n1\tb\tc\n", AUTO)))
        .singleElement()
        .asString()
        .startsWith("in:2: expected 10 columns");
    assertThat(read("", AUTO)).isEmpty();
    assertThat(read("\uFEFF \n\n", AUTO)).isEmpty();
  }

  @Test
  void refusesMissingFilesAndFolders(@TempDir Path folder) {
    Path missing = folder.resolve("missing.conllu");
    assertThatThrownBy(() -> Input.of(missing))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith(missing + ": there is no such file");
    assertThatThrownBy(() -> Input.of(folder))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith(folder + ": this is a folder");
  }

  @Test
  void messagesSpellOutInvisibleCharacters() {
    assertRefusedAndKept("\u200B\u001B[0m" + Texts.unannotated(1), 1, "\"<U+200B><U+001B>[0m1\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"504b0304ff", "28b52ffdff"})
  void namesArchivesThatItCannotUnpack(String start) {
    assertThatThrownBy(() -> read(HexFormat.of().parseHex(start), AUTO, null))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Unpack it");
  }

  @Test
  void streamsAFileWithNoEnd() {
    byte[] bytes = NEXT.getBytes(UTF_8);
    InputStream endless =
        new InputStream() {
          private long position;

          @Override
          public int read() {
            return bytes[(int) (position++ % bytes.length)];
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            into[offset] = (byte) read();
            return 1;
          }
        };
    assertThat(Input.of(endless, "in").sentences().limit(100)).hasSize(100);
  }

  @Test
  void randomSlipsAreRefusedByLineOrReadAndLoseNothing() {
    RandomGenerator random = new SplittableRandom(1);
    String typed = "\t\n _#.-0123x|=\u00A0";
    for (int trial = 0; trial < 3_000; trial++) {
      StringBuilder text = new StringBuilder(CLEAN);
      for (int slips = random.nextInt(1, 3); slips > 0; slips--) {
        int at = random.nextInt(text.length() - 20);
        int key = random.nextInt(typed.length());
        text.replace(at, at + random.nextInt(2), typed.substring(key, key + random.nextInt(2)));
      }
      byte[] bytes = text.toString().getBytes(UTF_8);
      List<Entry> entries = read(bytes, CONLLU, null);
      assertThat(refusals(entries))
          .allMatch(message -> message.matches("(?s)in:\\d+: .+\\. .+\\."));
      assertThat(Texts.content(written(entries)))
          .isEqualTo(Texts.content(new String(bytes, UTF_8)));
    }
  }

  private static List<Entry> assertRefusedAndKept(String broken, int line, String cause) {
    List<Entry> entries = read(broken + "\n" + NEXT, CONLLU);
    List<String> messages = refusals(entries);
    assertThat(messages).singleElement().asString().startsWith("in:" + line + ": ").contains(cause);
    assertThat(sentence(entries.getLast()).forms()).containsExactly("Next");
    assertThat(written(entries))
        .isEqualTo("# error = " + messages.getFirst() + "\n" + broken + "\n" + NEXT);
    return entries;
  }
}
