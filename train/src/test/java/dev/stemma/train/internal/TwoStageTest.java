package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.Toy;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.Destination.Mode;
import dev.stemma.transformer.EncoderOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TwoStageTest extends TrainingFixture {
  private Path autoParsed;

  /** Another standard: "obj" is "dobj", which also moves the later labels' outputs. */
  @BeforeEach
  void writeAutoParsed() {
    autoParsed =
        Toy.treebank(temp.resolve("auto.conllu"), 60, 3, l -> l.equals("obj") ? "dobj" : l);
  }

  @ParameterizedTest
  @EnumSource(Decoder.class)
  void underEncoderTheEncoderCrossesAndTheDecoderIsFresh(Decoder decoder) {
    Map<String, float[]> first = stageOne(decoder);
    Map<String, float[]> fresh = start(new InitialWeights.Published(Toy.ENCODER), decoder);

    Map<String, float[]> second =
        start(new InitialWeights.StageOne(out, Transfer.ENCODER), decoder);

    assertThat(second.keySet()).isEqualTo(fresh.keySet());
    second.forEach(
        (name, value) -> {
          assertThat(first.get(name)).as(name).isNotEqualTo(fresh.get(name));
          assertThat(value)
              .as(name)
              .isEqualTo((name.startsWith("tree.") ? fresh : first).get(name));
        });
  }

  @ParameterizedTest
  @EnumSource(Decoder.class)
  void underAllEverythingCrossesButTheLabelsThatStageOneLacked(Decoder decoder) {
    Map<String, float[]> first = stageOne(decoder);
    List<String> old = List.of("amod", "det", "dobj", "nsubj", "punct", "root");
    List<String> gold = List.of("amod", "det", "nsubj", "obj", "punct", "root");

    Map<String, float[]> second = start(new InitialWeights.StageOne(out, Transfer.ALL), decoder);

    assertThat(second.keySet()).isEqualTo(first.keySet()).contains("tree.per_label.weight");
    second.forEach(
        (name, value) -> {
          if (!name.startsWith("tree.per_label.")) {
            assertThat(value).as(name).isEqualTo(first.get(name));
            return;
          }
          for (String label : gold) {
            float[] block = sixth(value, gold.indexOf(label));
            float[] expected =
                old.contains(label)
                    ? sixth(first.get(name), old.indexOf(label))
                    : new float[block.length];
            assertThat(block).as("%s of %s", name, label).isEqualTo(expected);
          }
        });
  }

  @Test
  void underUnionThereIsOneStageOnBothSets() {
    List<String> stages = new ArrayList<>();

    trainBoth(Transfer.UNION, stageLogger(stages));

    assertThat(stages).containsExactly("TRAIN 100 sentences, 3 epochs");
    assertThat(ModelFolder.settings(out).labels().names()).contains("obj", "dobj");
  }

  @Test
  void bothStagesTogetherArePretrainAndThenTrain() {
    List<String> stages = new ArrayList<>();
    trainBoth(Transfer.ENCODER, stageLogger(stages));
    Map<String, float[]> together = weights(out);

    out = temp.resolve("first");
    stageOne(Decoder.BILINEAR);
    TrainingJob second =
        new TrainingJob(out.toString(), List.of(train), List.of(dev), null, job().config());
    out = temp.resolve("second");
    train(second, Mode.CREATE, SILENT);

    assertThat(stages)
        .containsExactly("PRETRAIN 60 sentences, 1 epochs", "TRAIN 40 sentences, 3 epochs");
    weights(out).forEach((name, value) -> assertThat(value).as(name).isEqualTo(together.get(name)));
  }

  @ParameterizedTest
  @EnumSource(Transfer.class)
  void aStopInEitherStageResumesExactly(Transfer transfer) throws IOException {
    trainBoth(transfer, SILENT);
    String unbroken = contents(out);
    out = temp.resolve("broken");

    for (int steps : new int[] {3, 3, 4, 2, 3, 5}) {
      assertThatThrownBy(() -> trainBoth(transfer, stopAt(steps))).isInstanceOf(Stop.class);
    }
    trainBoth(transfer, SILENT);

    assertThat(contents(out)).isEqualTo(unbroken);
  }

  @Test
  void oneDecoderForBothSetsRefusesASecond() {
    Pretraining first = new Pretraining(List.of(autoParsed), 10, Decoder.BILINEAR, Transfer.ALL);

    assertThatThrownBy(() -> first.decoderBefore(Decoder.BIAFFINE))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Drop `pretrainDecoder`");
  }

  private void trainBoth(Transfer transfer, TrainingListener listener) {
    var first = new Pretraining(List.of(autoParsed), Pretraining.ALL_SENTENCES, null, transfer);
    new Trainer(device, listener).train(job(), first, new Destination(out, Mode.RESUME, 2));
  }

  private Map<String, float[]> stageOne(Decoder decoder) {
    TrainingJob job =
        new TrainingJob(
            Toy.ENCODER, List.of(autoParsed), List.of(), null, job().config().forStageOne(decoder));
    new Trainer(device, SILENT)
        .pretrain(job, Pretraining.ALL_SENTENCES, new Destination(out, Mode.CREATE, 0));
    return weights(out);
  }

  private Map<String, float[]> start(InitialWeights initial, Decoder decoder) {
    CorpusStats data = new GoldCorpus(List.of(train), null, Set.of()).stats();
    try (ParserModel model =
        initial.model(
            new EncoderCache(device, EncoderOptions.defaults()),
            job(decoder, Map.of()).config(),
            data,
            Lexicon.EMPTY)) {
      return weights(model);
    }
  }

  private static float[] sixth(float[] cells, int part) {
    return Arrays.copyOfRange(cells, part * cells.length / 6, (part + 1) * cells.length / 6);
  }

  private static TrainingListener stageLogger(List<String> stages) {
    return new TrainingListener() {
      @Override
      public void started(Start start) {
        long sentences = start.sentences();
        stages.add(
            "%s %d sentences, %d epochs".formatted(start.phase(), sentences, start.epochs()));
      }
    };
  }
}
