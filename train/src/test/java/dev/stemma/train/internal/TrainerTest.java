package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Sha256;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.train.DivergedException;
import dev.stemma.train.Toy;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Destination.Mode;
import dev.stemma.train.internal.loop.RunFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainerTest extends TrainingFixture {
  @ParameterizedTest
  @EnumSource(Decoder.class)
  void itLearnsAndKeepsTheBestEpoch(Decoder decoder) {
    List<Double> scores = new ArrayList<>();
    TrainingListener listener =
        new TrainingListener() {
          @Override
          public void evaluated(Evaluation evaluation) {
            scores.add(evaluation.scores().get("LAS"));
          }
        };

    train(
        job(
            decoder,
            Map.of(
                Hyperparameter.EPOCHS,
                25.0,
                Hyperparameter.LR,
                1e-2,
                Hyperparameter.HEAD_LR,
                5e-3,
                Hyperparameter.DROPOUT,
                0.0)),
        Mode.CREATE,
        listener);

    assertThat(scores).hasSize(25);
    assertThat(scores.getFirst()).isLessThan(70);
    assertThat(las(out)).isGreaterThan(90).isEqualTo(Collections.max(scores));
    assertThat(out.resolve("checkpoint")).doesNotExist();
  }

  @Test
  void aRunThatIsStoppedAgainAndAgainEndsAsAnUnbrokenOne() throws IOException {
    train(job(), Mode.CREATE, SILENT);
    String unbroken = contents(out);
    out = temp.resolve("broken");

    for (int steps : new int[] {1, 3, 4, 2, 3, 4}) {
      assertThatThrownBy(() -> train(job(), Mode.RESUME, stopAt(steps))).isInstanceOf(Stop.class);
    }
    assertThat(train(job(), Mode.RESUME, SILENT)).isTrue();

    assertThat(contents(out)).isEqualTo(unbroken);
    assertThat(train(job(), Mode.RESUME, stopAt(1))).isFalse();
  }

  @Test
  void anotherSeedGivesAnotherModel() {
    train(job(), Mode.CREATE, SILENT);
    float[] first = weights(out).get("tree.arcs.weight");
    TrainingConfig reseeded =
        new TrainingConfig(
            Recipe.DEFAULT, Decoder.BILINEAR, Set.of(), 2, job().config().overrides());

    train(
        new TrainingJob(Toy.ENCODER, List.of(train), List.of(dev), null, reseeded),
        Mode.OVERWRITE,
        SILENT);

    assertThat(weights(out).get("tree.arcs.weight")).isNotEqualTo(first);
  }

  @Test
  void withoutDevDataTheLastWeightsAreKept() throws IOException {
    TrainingConfig config =
        new TrainingConfig(
            Recipe.DEFAULT, Decoder.BILINEAR, Set.of(), 1, Map.of(Hyperparameter.MAX_STEPS, 70.0));

    train(
        new TrainingJob(Toy.ENCODER, List.of(train), List.of(), null, config), Mode.CREATE, SILENT);

    assertThat(Json.read(out.resolve("training.json")).path("step").asInt()).isEqualTo(70);
    assertThat(Files.readAllLines(out.resolve("metrics.jsonl")))
        .hasSize(70)
        .allMatch(line -> line.contains("\"loss\""));
  }

  @Test
  void labelsComeFromTheTrainingDataAlone() {
    Toy.treebank(
        train, 40, 1, label -> label.equals("root") ? "PRED" : label.toUpperCase(Locale.ROOT));

    train(job(), Mode.CREATE, SILENT);

    assertThat(ModelFolder.settings(out).labels())
        .isEqualTo(
            new Labels(List.of("AMOD", "DET", "NSUBJ", "OBJ", "PRED", "PUNCT"), List.of("PRED")));
  }

  @Test
  void aLossThatIsNotFiniteStopsTheRunAndLeavesTheLastCheckpoint() throws IOException {
    train(job(), Mode.CREATE, SILENT);
    String unbroken = contents(out);
    AtomicInteger losses = new AtomicInteger();
    Device faulty =
        interfering(
            "softmaxCrossEntropy",
            arguments -> {
              if (losses.incrementAndGet() == 6) {
                Backend.of(device).fill((Tensor) arguments[0], Float.NaN);
              }
            });

    assertThatThrownBy(
            () -> new Trainer(faulty, SILENT).train(job(), new Destination(out, Mode.OVERWRITE, 1)))
        .isInstanceOf(DivergedException.class)
        .hasMessageContaining("not finite at step 3");

    train(job(), Mode.RESUME, SILENT);
    assertThat(contents(out)).isEqualTo(unbroken);
  }

  @Test
  void ruinedWeightsAreNotSavedThoughTheLossDoesNotShowThemYet() {
    TrainingJob wild = job(Decoder.BILINEAR, Map.of(Hyperparameter.LR, 1e30));

    assertThatThrownBy(
            () -> new Trainer(device, SILENT).train(wild, new Destination(out, Mode.CREATE, 1)))
        .isInstanceOf(DivergedException.class)
        .hasMessageContaining("at step 1");
    assertThat(out.resolve("checkpoint/state")).doesNotExist();
  }

  @Test
  void anEarlierModelOrRunIsNeverLostUnasked() throws IOException {
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(3))).isInstanceOf(Stop.class);
    assertRefused(job(), Mode.CREATE, "unfinished run. Use `resume()`");
    assertRefused(
        job(Decoder.BIAFFINE, Map.of()), Mode.RESUME, "`decoder` was bilinear and is biaffine");
    TrainingJob misspelt =
        new TrainingJob(
            temp.resolve("no-encoder").toString(), List.of(train), List.of(), null, job().config());
    assertRefused(misspelt, Mode.OVERWRITE, "no-encoder");
    assertThat(out.resolve("checkpoint/state/optimizer.safetensors")).exists();

    train(job(), Mode.RESUME, SILENT);
    String finished = contents(out);
    assertRefused(job(), Mode.CREATE, "use `overwrite()`");
    Files.writeString(train, "1\ta\t_\t_\t_\t_\t1\tdep\t_\t_\n");
    assertRefused(job(), Mode.OVERWRITE, "train.conllu:1: the heads form a cycle");
    assertThat(contents(out)).isEqualTo(finished);
  }

  @Test
  void aRunLoadsItsEncoderOnce() throws IOException {
    Path encoder = Files.createDirectory(temp.resolve("encoder"));
    for (Path file : Disk.list(Path.of(Toy.ENCODER))) {
      Files.copy(file, encoder.resolve(file.getFileName()));
    }
    // The folder is claimed after the checks, which load the encoder. From then on it is spoilt.
    Device spoiling =
        interfering(
            "lastingScope",
            _ -> {
              if (Files.exists(out.resolve("checkpoint/run.json"))) {
                Disk.write(encoder.resolve("model.safetensors"), "gone");
              }
            });

    new Trainer(spoiling, SILENT)
        .train(job().withEncoder(encoder.toString()), new Destination(out, Mode.CREATE, 0));

    assertThat(encoder.resolve("model.safetensors")).hasContent("gone");
    assertThat(weights(out)).containsKey("tree.arcs.weight");
  }

  @Test
  void changedDataIsNotResumed() {
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(3))).isInstanceOf(Stop.class);
    Toy.treebank(train, 40, 9);

    assertRefused(job(), Mode.RESUME, "`data` was 40 sentences with checksum");
  }

  @Test
  void aFinishedRunIsNotTakenForOneOnOtherData() {
    train(job(), Mode.CREATE, SILENT);
    Toy.treebank(train, 40, 9);

    assertRefused(job(), Mode.RESUME, "`data` was 40 sentences with checksum");
  }

  /** Neither NFS nor Windows would let such a file be removed or replaced. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aResumedRunKeepsNoFileOpenOrMappedButItsLock() throws IOException {
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(7))).isInstanceOf(Stop.class);
    Set<String> held = new HashSet<>();
    train(
        job(),
        Mode.RESUME,
        new TrainingListener() {
          @Override
          public void stepped(Progress progress) {
            held.addAll(heldFiles());
          }
        });

    assertThat(held).containsExactly(out.toRealPath().resolve(".stemma-lock").toString());
    assertThat(heldFiles()).isEmpty();
    assertThat(out.resolve(".stemma-lock")).doesNotExist();
  }

  private List<String> heldFiles() {
    try {
      List<String> held = new ArrayList<>(Files.readAllLines(Path.of("/proc/self/maps")));
      for (Path descriptor : Disk.list(Path.of("/proc/self/fd"))) {
        held.add(descriptor.toFile().getCanonicalPath());
      }
      String folder = out.toRealPath().toString();
      return held.stream().filter(line -> line.contains(folder)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aDamagedCheckpointIsRefusedAndNotStartedAfresh() throws IOException {
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(3))).isInstanceOf(Stop.class);

    for (Path file : Disk.list(out.resolve("checkpoint/state"))) {
      byte[] whole = Files.readAllBytes(file);
      Files.write(file, Arrays.copyOf(whole, whole.length / 2));
      assertRefused(job(), Mode.RESUME, file.getFileName().toString());
      Files.delete(file);
      assertRefused(job(), Mode.RESUME, file.getFileName().toString());
      Files.write(file, whole);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "config.json",
        "model.safetensors",
        "checkpoint/notes.txt",
        "metrics.jsonl",
        ".next/page.js",
        ".writing/draft.md"
      })
  void filesOfOthersAreNotOverwritten(String name) throws IOException {
    Files.createDirectories(out.resolve(name).getParent());
    Files.writeString(out.resolve(name), "mine");

    assertRefused(job(), Mode.OVERWRITE, "no part of a Stemma model");
    assertThat(out.resolve(name)).hasContent("mine");
  }

  @Test
  void twoRunsCannotShareAFolder() {
    TrainingListener second =
        new TrainingListener() {
          @Override
          public void stepped(Progress progress) {
            assertRefused(job(), Mode.OVERWRITE, "another run is training here");
            throw new Stop();
          }
        };

    assertThatThrownBy(() -> train(job(), Mode.CREATE, second)).isInstanceOf(Stop.class);
  }

  @Test
  void aRunStartsAfreshOverItsOwnLogAndLeavesOtherFilesAlone() throws IOException {
    Path note = Files.createDirectories(out.resolve(".trash")).resolve("note.md");
    Files.writeString(note, "mine");
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(1))).isInstanceOf(Stop.class);
    Disk.deleteTree(out.resolve("checkpoint"));
    assertThat(train(job(), Mode.RESUME, SILENT)).isTrue();
    assertThat(note).hasContent("mine");
  }

  @Test
  void aModelThatAppearsWhileARunReadsItsDataIsKept() throws IOException {
    train(job(), Mode.CREATE, SILENT);
    String finished = contents(out);
    for (Mode mode : List.of(Mode.CREATE, Mode.RESUME)) {
      assertThatThrownBy(() -> RunFolder.claim(new Destination(out, mode, 0), Map.of()))
          .hasMessageContaining("another run has trained here meanwhile");
      assertThat(contents(out)).isEqualTo(finished);
    }
  }

  @Test
  void aRunNeverOverwritesItsOwnEncoder() {
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(7))).isInstanceOf(Stop.class);
    for (Path encoder : List.of(out.resolve("../model"), out.resolve("checkpoint/state"))) {
      TrainingJob job =
          new TrainingJob(encoder.toString(), List.of(train), List.of(), null, job().config());
      assertRefused(job, Mode.OVERWRITE, "overwrite what it starts from");
    }
    assertThat(out.resolve("checkpoint/state/optimizer.safetensors")).exists();
  }

  @Test
  void aResumedRunWhoseBestModelIsLostSavesAnother() throws IOException {
    TrainingJob neverBetter =
        job(Decoder.BILINEAR, Map.of(Hyperparameter.LR, 0.0, Hyperparameter.HEAD_LR, 0.0));
    assertThatThrownBy(() -> train(neverBetter, Mode.CREATE, stopAt(7))).isInstanceOf(Stop.class);
    Files.delete(out.resolve("heads.safetensors"));
    train(neverBetter, Mode.RESUME, SILENT);
    assertThat(weights(out)).containsKey("tree.arcs.weight");
  }

  @ParameterizedTest
  @CsvSource({"-1, 0, 0", "999, 0, 0", "2, 101, 0", "2, 0, -1"})
  void anImpossiblePositionIsRefusedThoughItsChecksumIsRight(long steps, int las, long bytes)
      throws IOException {
    assertThatThrownBy(() -> train(job(), Mode.CREATE, stopAt(3))).isInstanceOf(Stop.class);
    Path state = out.resolve("checkpoint/state");
    Sha256 sum = new Sha256();
    String position =
        "{\"steps\": %d, \"best_las\": %d, \"log_bytes\": %d}".formatted(steps, las, bytes);
    sum.add(position);
    Files.writeString(state.resolve("position.json"), position);
    JsonNode manifest = Json.read(state.resolve("stemma.json"));
    manifest.withObject("sha256").put("position.json", sum.finish());
    Json.write(state.resolve("stemma.json"), manifest);
    assertRefused(job(), Mode.RESUME, "position.json");
    assertThat(state).exists();
  }

  @Test
  void oneWordAWindowedSentenceAndWordsWithNoHeadAllTrain() throws IOException {
    StringBuilder trees = new StringBuilder("1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n\n");
    for (int id = 1; id <= 70; id++) {
      String arc = id == 1 ? "0\troot" : id % 9 == 0 ? "_\t_" : "1\tdep";
      trees.append(id + "\tb\t_\t_\t_\t_\t" + arc + "\t_\t_\n");
    }
    Files.writeString(train, trees);
    Files.writeString(dev, trees);
    train(job(), Mode.CREATE, SILENT);
    assertThat(ModelFolder.settings(out).labels().names()).containsExactly("dep", "root");
    assertThat(weights(out).get("tree.arcs.weight")).isNotEqualTo(new float[18 * 18]);
  }

  private void assertRefused(TrainingJob job, Mode mode, String message) {
    assertThatThrownBy(() -> train(job, mode, SILENT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }
}
