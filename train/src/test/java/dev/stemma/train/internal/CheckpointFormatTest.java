package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.internal.store.Disk;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Destination.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An unfinished run of each format version, as a release left it. Never write these again. */
class CheckpointFormatTest extends TrainingFixture {
  @ParameterizedTest
  @ValueSource(strings = "format-1")
  void anOldRunGoesOnAsItWouldHave(String version) throws IOException {
    Path folder = Path.of("src/test/resources", version);
    copy(folder.resolve("run"), out);
    train = folder.resolve("trees.conllu");
    dev = train;
    List<Double> losses = new ArrayList<>();
    TrainingListener listener =
        new TrainingListener() {
          @Override
          public void stepped(Progress progress) {
            losses.add((double) progress.loss());
          }
        };

    train(job(), Mode.RESUME, listener);

    double[] expected =
        Files.readAllLines(folder.resolve("remaining-losses.txt")).stream()
            .mapToDouble(Double::parseDouble)
            .toArray();
    assertThat(losses.stream().mapToDouble(loss -> loss).toArray())
        .containsExactly(expected, within(1e-4));
  }

  private static void copy(Path from, Path to) throws IOException {
    Files.copy(from, to);
    if (Files.isDirectory(from)) {
      for (Path child : Disk.list(from)) {
        copy(child, to.resolve(child.getFileName()));
      }
    }
  }
}
