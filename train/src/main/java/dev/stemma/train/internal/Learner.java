package dev.stemma.train.internal;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.Runs;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.train.internal.data.Survey;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A model and its optimiser. Each batch is one forward pass, one backward pass and one update. */
public final class Learner implements AutoCloseable {

  private final ParserModel model;
  private final AdamW optimizer;
  private final long seed;
  private int piecesPerPass;

  /**
   * What a step measured.
   *
   * @param loss the mean over the words that count
   * @param gradientNorm before clipping
   */
  public record Result(float loss, float gradientNorm) {}

  public Learner(ParserModel model, Optimization optimization, long seed) {
    this.model = model;
    this.optimizer = optimization.optimizer(model);
    this.seed = seed;
    this.piecesPerPass = 2 * model.piecesPerPass();
  }

  /**
   * Takes a step. A batch that is large, or too large for the device, goes through in several
   * passes, whose gradients add up.
   *
   * @param number counted from 0
   */
  public Result learn(List<Sentence> batch, long number) {
    List<Example> examples = batch.stream().map(model::prepare).toList();
    try (Scope scope = model.device().scope()) {
      Tensor loss = scope.empty(1, 1);
      while (!addGradients(examples, number, loss)) {
        optimizer.discardGradients();
      }
      float gradientNorm = optimizer.update();
      return new Result(loss.item(), gradientNorm);
    }
  }

  /** Whether the weights are small enough to be squared, as a forward pass will. */
  boolean hasFiniteWeights() {
    try (Scope scope = model.device().scope()) {
      Tensor squares = scope.filled(0, 1);
      Stream.of(model.encoder().parameters(), model.heads())
          .flatMap(parameters -> parameters.valuesByName().values().stream())
          .forEach(value -> Backend.of(model.device()).addSquares(value, null, squares));
      return Float.isFinite(squares.item());
    }
  }

  ParserModel model() {
    return model;
  }

  AdamW optimizer() {
    return optimizer;
  }

  @Override
  public void close() {
    optimizer.close();
  }

  /** Tells whether there was room. If not, passes are smaller from now on. */
  private boolean addGradients(List<Example> batch, long number, Tensor batchLoss) {
    Backend backend = Backend.of(model.device());
    int words = batch.stream().map(Example::sentence).mapToInt(Survey::countedWords).sum();
    int done = 0;
    backend.fill(batchLoss, 0);
    for (List<Example> pass : Runs.of(batch, Example::pieces, piecesPerPass)) {
      int[] places = IntStream.range(done, done + pass.size()).toArray();
      done += pass.size();
      try (Step step = Step.training(model.device(), seed, number).withPlaces(places)) {
        Tensor loss = Elementwise.scale(step, model.loss(step, pass), 1f / Math.max(1, words));
        backend.binary(Binary.ADD, batchLoss, loss, batchLoss);
        step.backward(loss);
      } catch (OutOfDeviceMemoryException _) {
        if (pass.size() == 1) {
          throw model.doesNotFit(pass.getFirst());
        }
        piecesPerPass = pass.stream().mapToInt(Example::pieces).sum() / 2;
        return false;
      }
    }
    return true;
  }
}
