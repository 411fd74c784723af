package dev.stemma.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class AdaptCommandTest extends CommandFixture {
  private static final List<Object> ADAPT =
      List.of("adapt", "--device", "cpu", "--encoder", ENCODER, "--batch-size", 4, "--lr", 0.02);

  @Test
  void theEncoderLearnsTheTextAndAParserTrainsOnIt() throws IOException {
    Path text = Files.writeString(temp.resolve("notes.txt"), "a a a b a a a a\n".repeat(100));
    Path adapted = temp.resolve("adapted");

    Result result = run(ADAPT, text, "--dev", text, "--out", adapted);
    result.succeeded();
    double[] accuracies =
        Pattern.compile("dev accuracy ([\\d.]+)")
            .matcher(result.err())
            .results()
            .mapToDouble(found -> Double.parseDouble(found.group(1)))
            .toArray();
    assertThat(accuracies).hasSize(4);
    assertThat(accuracies[0]).isLessThan(30);
    assertThat(accuracies[3]).isGreaterThan(70);

    Path parser = temp.resolve("parser");
    run(
            "train",
            "--device",
            "cpu",
            "--encoder",
            adapted,
            "--train",
            TREES,
            "--tasks",
            "tree",
            "--max-steps",
            1,
            "--out",
            parser)
        .succeeded();

    byte[] weights = Files.readAllBytes(adapted.resolve("model.safetensors"));
    run(ADAPT, text, "--dev", text, "--out", adapted, "--resume").succeeded();
    assertThat(adapted.resolve("model.safetensors")).hasBinaryContent(weights);
    Files.writeString(text, "a a a c a a a a\n".repeat(100));
    assertThat(run(ADAPT, text, "--dev", text, "--out", adapted, "--resume").err())
        .contains("the run in it differs");
  }

  @Test
  void whatIsNoRawTextIsRefusedBeforeAnythingIsWritten() throws IOException {
    Path out = temp.resolve("adapted");

    run(ADAPT, Files.writeString(temp.resolve("blank.txt"), "\n \n"), "--out", out)
        .refused("no text");
    run(ADAPT, Files.writeString(temp.resolve("other.txt"), "a 猫 犬 鳥\n"), "--out", out)
        .refused("unknown piece");
    run(ADAPT, TREES, "--out", out).refused("CoNLL-U");
    run(ADAPT, temp, "--out", out).refused("more than once");
    assertThat(out).doesNotExist();
  }
}
