package dev.stemma.train.internal;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Tensor;
import dev.stemma.train.Loss;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.loop.TrainStep;
import java.util.List;
import java.util.function.BiFunction;

/** A parser's loss on gold sentences, which has a term for each word. */
public record ParserLoss(ParserModel model) implements Loss<Sentence, Example> {
  /** The encoder's group of parameters, and then the heads'. */
  public OptimizerSettings rates(double encoder, double heads) {
    return OptimizerSettings.of(
            ParameterGroup.of(model.encoder().parameters(), encoder),
            ParameterGroup.of(model.heads(), heads))
        .withWeightDecay(0.01);
  }

  public TrainStep<Sentence, Example> step(
      ProcessGroup group,
      OptimizerSettings rates,
      BiFunction<Device, OptimizerSettings, Optimizer> optimizer,
      long seed) {
    int pieces = 2 * model.piecesPerPass();
    return new TrainStep<>(model.device(), group, this, rates, optimizer, seed, pieces);
  }

  @Override
  public Example prepare(Sentence sentence) {
    return model.prepare(sentence);
  }

  @Override
  public Tensor sum(Step step, List<Example> examples) {
    return model.loss(step, examples);
  }

  @Override
  public int terms(Sentence sentence) {
    return CorpusStats.countedWords(sentence);
  }

  @Override
  public int size(Example example) {
    return example.pieces();
  }

  @Override
  public RuntimeException doesNotFit(Example example, OutOfDeviceMemoryException cause) {
    return model.doesNotFit(example);
  }
}
