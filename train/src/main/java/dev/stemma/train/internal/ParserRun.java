package dev.stemma.train.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.spi.Autocast;
import dev.stemma.train.TrainingListener;
import dev.stemma.train.internal.Checkpoint.Position;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.report.GeneratedFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
  private static final double WORDS_COUNTED_IN_SILENCE = 2e7;

  /** Puts a parser through the loop, from its first weights or from its last checkpoint. */
  void run(Stage stage, RunFolder folder, EncoderCache encoders) {
    TrainingConfig config = stage.config();
    CorpusStats data = stage.corpus().stats();
    Path saved = folder.checkpoint().exists() ? folder.checkpoint().open() : null;
    if (saved != null) {
      encoders.close(); // The checkpoint has its own.
    }
    Position from =
        saved == null
            ? new Position(0, Position.NO_SCORE, 0, stage.initial().isAdapted())
            : Checkpoint.parsersPosition(saved);
    try (encoders;
        Autocast _ = RunPrecision.begin(device, folder);
        ParserModel model =
            saved == null
                ? stage.firstModel(encoders)
                : ModelFolder.read(device, saved, config.encoderOptions())) {
      int layers = model.encoder().layerCount();
      int hidden = model.encoder().hiddenSize();
      if (Plan.estimateWords(stage.phase(), config, data, layers, hidden)
          > WORDS_COUNTED_IN_SILENCE) {
        listener.noted("Counting the steps");
      }
      TrainingConfig chosen = from.adapting() ? config.forAdapting(data, layers, hidden) : config;
      Plan plan = Plan.of(stage.phase(), chosen, stage.corpus(), layers, hidden);
      Optimization rates = plan.optimization();
      String encoder = stage.settings().get("encoder");
      Supplier<Provenance> provenance =
          () -> new Provenance(identity(stage), folder.encoderCommit(encoder), rates, 0);
      try (var step =
          new ParserLoss(model)
              .step(
                  ProcessGroup.world(),
                  rates,
                  optimizer == null ? rates::adamW : optimizer,
                  config.seed())) {
        if (saved != null) {
          Checkpoint.restore(saved, from, step.optimizer(), rates.steps());
        }
        Consumer<Path> write = files -> ModelFolder.write(model, files);
        try (var writer = RunWriter.open(folder, from, step, write, provenance, listener)) {
          if (saved == null
              && stage.initial() instanceof InitialWeights.StageOne first
              && writer instanceof RunWriter own) {
            own.copyLog(first.folder());
          }
          Set<Task> tasks = model.settings().tasks();
          var start = plan.epochs().start(stage.phase(), tasks, data.sentences(), data.words());
          new EpochLoop<>(
                  step, plan.epochs(), () -> DevScores.of(model, stage.dev()), writer, listener)
              .run(start, from.steps());
        }
      }
    }
    finish(stage, folder);
  }

  void finish(Stage stage, RunFolder folder) {
    Ranks.onFirst(
        () -> {
          RunPrecision.calibrate(device, stage, folder, listener);
          Path model = folder.settled();
          var log =
              stage.hasParser() ? MetricsLog.read(RunFolder.metrics(model)) : List.<JsonNode>of();
          String curves = log.isEmpty() ? null : folder.drawCurves();
          GeneratedFile.MODEL_CARD.write(model, new ModelCard(stage, model, log).markdown(curves));
          folder.finish();
        });
  }

  /** All that a resumed run must repeat. */
  Map<String, String> identity(Stage stage) {
    return optimizer == null
        ? stage.settings()
        : stage.from(stage.initial(), Map.of("optimizer", "your own")).settings();
  }
}
