package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.train.Toy;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.loop.Destination.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An unfinished run of each format version, as a release left it. Never write these again. */
class CheckpointFormatTest extends TrainingFixture {
  @Test
  void anOldRunGoesOnAsItWouldHave() throws IOException {
    resume("format-1-no-dropout", Map.of(Hyperparameter.DROPOUT, 0.0));
  }

  /** Format 1's release drew other masks, so these are the losses with which format 2's went on. */
  @Test
  void anOldRunWithDropoutGoesOn() throws IOException {
    resume("format-1", Map.of());
  }

  @Test
  void aRunOfFormatTwoGoesOnAsItWouldHave() throws IOException {
    resume("format-2", Map.of());
  }

  private void resume(String version, Map<Hyperparameter, Double> overrides) throws IOException {
    Path folder = Path.of("src/test/resources", version);
    Toy.copy(folder.resolve("run"), out);
    train = folder.resolveSibling("format-1/trees.conllu");
    dev = train;
    List<Double> losses = new ArrayList<>();
    TrainingListener listener =
        new TrainingListener() {
          @Override
          public void stepped(Progress progress) {
            losses.add((double) progress.loss());
          }
        };

    train(job(Decoder.BILINEAR, overrides), Mode.RESUME, listener);

    double[] expected =
        Files.readAllLines(folder.resolve("remaining-losses.txt")).stream()
            .mapToDouble(Double::parseDouble)
            .toArray();
    assertThat(losses.stream().mapToDouble(loss -> loss).toArray())
        .containsExactly(expected, within(1e-4));
  }
}
