package dev.stemma.train.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.precision.Calibration;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.internal.Json;
import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.TrainingListener.Start;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.EpochLoop;
import dev.stemma.train.internal.loop.Epochs;
import dev.stemma.train.internal.loop.MetricsLog;
import dev.stemma.train.internal.loop.Ranks;
import dev.stemma.train.internal.loop.RunFolder;
import dev.stemma.train.internal.loop.RunState;
import dev.stemma.train.internal.loop.TrainStep;
import dev.stemma.train.internal.report.GeneratedFile;
import dev.stemma.transformer.internal.hub.Hub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One stage of a parser in the loop.
 *
 * @param optimizer the user's, in place of the recipes' AdamW
 */
record ParserRun(
    Device device,
    TrainingListener listener,
    @Nullable BiFunction<Device, OptimizerSettings, Optimizer> optimizer) {
  /** Stage one is a run of its own, kept in the checkpoint's folder until stage two is finished. */
  static final String STAGE_ONE = "stage-one";

  private static final double WORDS_COUNTED_IN_SILENCE = 2e7;

  /** Puts a parser through the loop, from its first weights or from its last checkpoint. */
  void run(ParserStage stage, RunFolder folder, EncoderCache encoders) {
    RunState saved = folder.checkpoint();
    if (saved != null) {
      encoders.close(); // The checkpoint has its own.
    } else if (stage.initial() instanceof InitialWeights.StageOne first) {
      Ranks.onFirst(() -> folder.log().addAll(new MetricsLog(first.folder())));
    }
    boolean adapting =
        saved == null ? stage.initial().isAdapted() : saved.notes().path("adapting").asBoolean();
    folder.notes().put("adapting", adapting);
    Ranks.onFirst(() -> noteCommit(stage.settings().get("encoder"), folder));
    try (encoders;
        ParserModel model =
            saved == null
                ? stage.firstModel(encoders)
                : ModelFolder.read(device, saved.files(), stage.config().encoderOptions())) {
      train(model, stage, folder, adapting);
    }
    finish(stage, folder, adapting && !stage.config().sets(Hyperparameter.LAYERS));
  }

  private void train(ParserModel model, ParserStage stage, RunFolder folder, boolean adapting) {
    CorpusStats data = stage.corpus().stats();
    var sizes =
        Recipe.Sizes.of(model.encoder().layerCount(), model.encoder().hiddenSize(), data.words());
    TrainingConfig config = adapting ? stage.config().forAdapting(data, sizes) : stage.config();
    if (config.estimateWords(stage.phase(), data, sizes) > WORDS_COUNTED_IN_SILENCE) {
      listener.noted("Counting the steps");
    }
    Epochs<Sentence> epochs = config.epochs(stage.phase(), stage.corpus(), sizes);

    if (config.sets(Hyperparameter.FREEZE_EMBEDDINGS)) {
      model.encoder().parameters().freezeByName(name -> name.contains("embedding"));
    }
    OptimizerSettings rates = config.rates(model, sizes, epochs.total());
    boolean lazy = config.recipe().hasLazyEmbeddings();
    folder
        .notes()
        .putObject("optimization")
        .put("steps", epochs.total())
        .put("encoder_rate", rates.groups().getFirst().rate())
        .put("head_rate", rates.groups().getLast().rate())
        .put("warm_up", config.warmUp())
        .put("clip_norm", rates.clipNorm())
        .put("lazy_embeddings", lazy);
    var factory = optimizer == null ? TrainStep.adamW(lazy) : optimizer;
    try (var step =
        new ParserLoss(model).step(ProcessGroup.world(), rates, factory, config.seed())) {
      Start start =
          new Start(
              stage.phase(),
              model.settings().tasks(),
              data.sentences(),
              data.words(),
              epochs.count(),
              epochs.total(),
              0);
      Supplier<SequencedMap<String, Double>> dev =
          () -> {
            model.parseIn(step.arithmetic());
            return DevScores.of(model, stage.dev());
          };
      new EpochLoop<>(step, epochs, start, dev, listener)
          .run(folder, SegmenterRun.beside(files -> ModelFolder.write(model, files), folder));
    }
  }

  void finish(ParserStage stage, RunFolder folder, boolean nearlySameEncoder) {
    Ranks.onFirst(
        () -> {
          if (stage.corpus() instanceof GoldCorpus gold) {
            Path from = stage.initial() instanceof InitialWeights.Trained old ? old.folder() : null;
            new SegmenterRun(gold, stage.dev(), stage.config(), from)
                .addRescorer(device, folder.path(), nearlySameEncoder, listener);
          }
          calibrate(stage, folder.path());
          List<JsonNode> log = folder.log().read();
          String curves = log.isEmpty() ? null : folder.drawCurves();
          var card = new ModelCard(stage, folder.path(), log);
          GeneratedFile.MODEL_CARD.write(folder.path(), card.markdown(curves));
          folder.finish();
        });
  }

  /** All that a resumed run must repeat. */
  Map<String, String> identity(ParserStage stage) {
    return optimizer == null
        ? stage.settings()
        : stage.from(stage.initial(), Map.of("optimizer", "your own")).settings();
  }

  /** The hub's commit of the encoder, as it was when the run first loaded it. A folder has none. */
  private static void noteCommit(@Nullable String encoder, RunFolder folder) {
    Path first = folder.inside(STAGE_ONE).resolve(Destination.RECORD);
    Path file = folder.inside("encoder-commit");
    String commit;
    if (Files.exists(first)) {
      commit = Json.read(first).path("encoder_commit").textValue();
    } else {
      if (encoder != null && !Files.exists(file)) {
        Hub.fromEnvironment().commit(encoder).ifPresent(found -> Disk.write(file, found));
      }
      try {
        commit = Files.exists(file) ? Files.readString(file) : null;
      } catch (IOException e) {
        throw Disk.cannotWrite(file, e);
      }
    }
    if (commit != null) {
      folder.notes().put("encoder_commit", commit);
    }
  }

  /** Tries the finished model in int8, on dev sentences or else on training ones. */
  private void calibrate(ParserStage stage, Path model) {
    List<Sentence> gold = new ArrayList<>(stage.dev());
    if (gold.isEmpty()) {
      AtomicInteger words = new AtomicInteger();
      stage
          .corpus()
          .shuffled(
              0, it -> gold.add(it) && words.addAndGet(it.words().size()) < Calibration.WORDS);
    }
    PrecisionRecord.Finding parser = Calibration.record(device, model, gold).parser();
    if (parser != null && !parser.higherPrecision().isEmpty()) {
      listener.noted(
          "In parsing, %d weights will stay above int8, which would cost accuracy there."
              .formatted(parser.higherPrecision().size()));
    }
  }
}
