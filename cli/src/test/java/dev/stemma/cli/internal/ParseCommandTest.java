package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.tensor.internal.files.Disk;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParseCommandTest extends CommandFixture {
  private static final List<String> PARSE = List.of("parse", "--device", "cpu", "--model", MODEL);
  private static final List<String> TOKENS = List.of("--input", "tokens");
  private static final String GOOD = "1\te\t_\t_\t_\t_\t_\t_\t_\t_\n\n";
  private static final String PARSED = "1\te\t_\t_\t_\t_\t0\troot\t_\t_\n\n";
  private static final String BAD = "1\te\t_\n\n";

  @Test
  void onlyHeadsAndRelationsChange() {
    String input =
        """
        # newdoc
        # text = ek _ # a b
        0.1\tx\t_\t_\t_\t_\t_\t_\t1:dep\t_
        1-2\tek\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
        1\te\tE\tNOUN\tNN\tA=B\t9\told\t2:nsubj\tK=V
        1.1\ty\t_\t_\t_\t_\t_\t_\t1:dep\t_
        2\tk\t_\t_\t_\t_\t_\t_\t0:root\t_
        3\t_\t_\t_\t_\t_\t_\t_\t_\t_
        4\t#\t_\t_\t_\t_\t_\t_\t_\t_
        5\ta b\t_\t_\t_\t_\t_\t_\t_\t_
        6\t\u200B\t_\t_\t_\t_\t_\t_\t_\t_
        7\t[SEP]\t_\t_\t_\t_\t_\t_\t_\t_

        """;
    String arcs = "(?m)^(\\d+(\t[^\t]*){5})\t[^\t]*\t[^\t]*";

    String output = pipe(input, PARSE).succeeded();

    String copied = "# copied_columns = LEMMA UPOS XPOS FEATS DEPS\n";
    assertThat(output).contains(copied);
    assertThat(output.replace(copied, "").replaceAll(arcs, "$1"))
        .isEqualTo(input.replaceAll(arcs, "$1"));
    assertThat(output).containsOnlyOnce("\t0\troot\t").doesNotContain("old");
  }

  @Test
  void textFilesAndStandardInputAgreeAndSentencesAreNumberedThrough() throws IOException {
    String fromText = run(PARSE, TOKENS, "--text", "a e k h\né 語").succeeded();

    assertThat(fromText).contains("# sent_id = 2", "2\t語\t");
    assertThat(pipe("a e k h\r\né 語\r\n", PARSE, TOKENS).succeeded()).isEqualTo(fromText);
    assertThat(
            run(PARSE, TOKENS, file("1", "a e k h"), file("2", "é 語"))
                .succeeded()
                .replaceAll("# newdoc.*\n", ""))
        .isEqualTo(fromText);
    assertThat(pipe("", PARSE).succeeded()).isEmpty();
  }

  @Test
  void scoresAreProbabilitiesInMisc() {
    assertThat(pipe(GOOD, PARSE, "--scores", "--algorithm", "eisner").succeeded())
        .endsWith("\tHeadProb=1.0000|LabelProb=1.0000\n\n");
  }

  @Test
  void aBadSentenceEndsTheWorkOrIsKept() {
    Result failed = pipe(GOOD + BAD + GOOD, PARSE);
    failed.refused("standard input:3: expected 10 columns");
    assertThat(failed.out()).isEqualTo(PARSED);

    Result kept = pipe(GOOD + BAD + GOOD, PARSE, "--on-error", "keep");
    assertThat(kept.succeeded())
        .startsWith(PARSED + "# error = standard input:3")
        .endsWith(BAD + PARSED);
    assertThat(kept.err()).contains("Kept 1 sentence");
  }

  @Test
  void theOutputFileMayBeTheInputAndSurvivesAFailure() throws IOException {
    Path both = file("both.conllu", GOOD);
    run(PARSE, both, "-o", both).succeeded();
    assertThat(Files.readString(both)).isEqualTo(PARSED);

    pipe(GOOD + GOOD + BAD, PARSE, "-o", both).refused(":5:");
    assertThat(Files.readString(both)).isEqualTo(PARSED);
    assertThat(Disk.list(temp)).containsExactly(both);
  }

  @Test
  void otherEncodingsAreNamed() throws IOException {
    Path latin =
        Files.write(temp.resolve("latin.txt"), "é a".getBytes(StandardCharsets.ISO_8859_1));

    run(PARSE, TOKENS, latin).refused("latin.txt:1", "--encoding");
    assertThat(run(PARSE, TOKENS, latin, "--encoding", "latin1").succeeded()).contains("1\té\t");
  }

  @Test
  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer.
  void aProgramThatSendsOneSentenceGetsItsAnswerBeforeTheNext() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<String> answersSoFar = new ArrayList<>();
    Enumeration<InputStream> turns =
        new Enumeration<>() {
          @Override
          public boolean hasMoreElements() {
            return answersSoFar.size() < 3;
          }

          @Override
          public InputStream nextElement() {
            answersSoFar.add(out.toString(StandardCharsets.UTF_8));
            return new ByteArrayInputStream(GOOD.getBytes(StandardCharsets.UTF_8));
          }
        };

    connect(new SequenceInputStream(turns), out, PARSE).succeeded();

    assertThat(answersSoFar).containsExactly("", PARSED, PARSED + PARSED);
  }

  @ParameterizedTest
  @CsvSource({"No space left on device, true", "Broken pipe, false"})
  void aFailedWriteIsAFailure(String cause, boolean reported) {
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int ignored) throws IOException {
            throw new IOException(cause);
          }
        };

    Result result = connect(InputStream.nullInputStream(), full, PARSE, TOKENS, "--text", "e");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err().lines())
        .isEqualTo(
            reported ? List.of("stemma: Cannot write standard output: " + cause + ".") : List.of());
  }

  @Test
  void theProfileNamesOperations() {
    Result result = pipe(GOOD, PARSE, "--profile");

    assertThat(result.succeeded()).isEqualTo(PARSED);
    assertThat(result.err())
        .containsPattern("(?m)^attention +2 ")
        .contains("packedLinear", "outside the device");
  }

  @Test
  void mistakesAreRefusedByName() {
    run(PARSE, "missing.conllu").refused("missing.conllu: there is no such file");
    run(PARSE, temp).refused("this is a folder");
    run(PARSE, TREES, "--text", "a").refused("both files and --text");
    run(PARSE, TREES, "-o", temp.resolve("no/file")).refused("a folder that exists");
    run(PARSE, "--text", "a b").refused("--input tokens");
    run(PARSE, "--algorithm", "greedy").refused("Choose from mst, eisner");
    run(PARSE, "--encoding", "klingon").refused("no encoding 'klingon'");
    run(PARSE, "--threads", "0").refused("from 1 to 1024");
    run("parse", "--model", ENCODER).refused("holds no parser");
    run("parse", "--model", MODEL, "--device", "tpu").refused("no device 'tpu'");
  }

  @Test
  void aTerminalGetsABarWhenTheResultsGoElsewhere() {
    InputStream slowToStart =
        new ByteArrayInputStream(GOOD.repeat(64).getBytes(StandardCharsets.UTF_8)) {
          @Override
          public synchronized int read(byte[] bytes, int offset, int length) {
            long barDue = System.nanoTime() + Duration.ofSeconds(1).toNanos();
            while (pos == 0 && System.nanoTime() - barDue < 0) {
              LockSupport.parkNanos(barDue - System.nanoTime());
            }
            return super.read(bytes, offset, length);
          }
        };
    ByteArrayOutputStream screen = new ByteArrayOutputStream();
    PrintStream err = new PrintStream(screen, true, StandardCharsets.UTF_8);
    Streams streams = new Streams(slowToStart, OutputStream.nullOutputStream(), err, true, false);
    assertThat(Stemma.run(streams, words(PARSE))).isZero();
    assertThat(screen.toString(StandardCharsets.UTF_8))
        .contains("64 sentences")
        .endsWith("\r\033[K");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anOpenDescriptorIsAddedToAndNotReplaced() throws IOException {
    Path log = file("log", "earlier\n").toRealPath();
    try (var _ = Files.newOutputStream(log, StandardOpenOption.APPEND)) {
      for (Path descriptor : Disk.list(Path.of("/proc/self/fd"))) {
        if (Files.exists(descriptor) && Files.isSameFile(descriptor, log)) {
          pipe(GOOD, PARSE, "-o", descriptor).succeeded();
        }
      }
    }
    assertThat(Files.readString(log)).isEqualTo("earlier\n" + PARSED);
  }

  @Test
  void aReadOnlyFileIsReplacedOnlyByThoseWhoMayWriteToIt() throws IOException {
    Path gold = file("gold.conllu", GOOD);
    assertThat(gold.toFile().setReadOnly()).isTrue();
    boolean superuser = Files.isWritable(gold);
    assertThat(run(PARSE, gold, "-o", gold).status()).isEqualTo(superuser ? 0 : 2);
    assertThat(Files.readString(gold)).isEqualTo(superuser ? PARSED : GOOD);
  }
}
