package dev.stemma.train.internal.loop;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.DataParallel;
import dev.stemma.nn.Optimizer;
import dev.stemma.nn.OptimizerSettings;
import dev.stemma.nn.ParameterGroup;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Partition;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.train.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A loss and its optimiser. Each batch is forward and backward passes, and then one update. */
public final class TrainStep<T, E> implements AutoCloseable {
  private static final String NO_SUM =
      "and the loss is not the sum of its parts' losses, as a contrastive one or a mean is not.";

  private final Device device;
  private final Loss<T, E> loss;
  private final OptimizerSettings settings;
  private final Optimizer optimizer;
  private final long seed;
  private final ProcessGroup group;
  private final @Nullable DataParallel replicas;
  private int passSize;
  private Precision arithmetic;

  /** Whether the loss has been tried in two parts. */
  private boolean triedApart;

  /**
   * This rank's share of a batch, ready for the model.
   *
   * @param first the place of its first example in the whole batch
   * @param ofSize the whole batch's examples
   * @param terms of the whole batch's loss
   */
  record Batch<E>(List<E> examples, int first, int ofSize, long terms) {}

  /**
   * What a step measured.
   *
   * @param loss the mean over its terms
   * @param gradientNorm before clipping
   */
  public record Result(float loss, float gradientNorm) {}

  public TrainStep(
      Device device,
      ProcessGroup group,
      Loss<T, E> loss,
      OptimizerSettings settings,
      BiFunction<Device, OptimizerSettings, Optimizer> optimizer,
      long seed,
      int passSize) {
    this.device = device;
    this.arithmetic = Backend.of(device).arithmetic();
    this.loss = loss;
    this.settings = settings;
    this.optimizer = optimizer.apply(device, settings);
    this.optimizer.discardGradients(); // A run that failed may have left some.
    this.seed = seed;
    this.passSize = passSize;
    this.group = group;
    this.replicas =
        group.size() == 1 ? null : new DataParallel(device, group, parametersOf(settings));
  }

  /** A lazy one updates only the embedding rows that a batch has used. */
  public static BiFunction<Device, OptimizerSettings, Optimizer> adamW(boolean lazy) {
    return (device, settings) -> AdamW.builder(settings).lazyEmbeddings(lazy).build(device);
  }

  public static void requireTrainable(Device device) {
    Precision precision = Backend.of(device).precision();
    if (precision.isForInference()) {
      throw new InvalidInputException(
          "Training cannot compute in "
              + precision
              + ". Set `precision` to auto, bf16, int16 or fp32.");
    }
  }

  public static List<Parameters> parametersOf(OptimizerSettings settings) {
    List<Parameters> named = settings.groups().stream().map(ParameterGroup::parameters).toList();
    return Stream.concat(named.stream(), named.stream().flatMap(set -> set.trainedSets().stream()))
        .distinct()
        .toList();
  }

  /** Sets the arithmetic of the steps to come. */
  public void computeIn(Precision wanted) {
    arithmetic = wanted;
  }

  public Precision arithmetic() {
    return arithmetic;
  }

  /** Takes a step, counted from 0. A GPU is not waited for until the result is asked for. */
  public Supplier<Result> run(List<T> examples, long number) {
    return run(prepare(examples), number);
  }

  /** Each rank takes a run of about as many terms. This needs no device. */
  Batch<E> prepare(List<T> examples) {
    long terms = examples.stream().mapToLong(loss::terms).sum();
    List<E> own = new ArrayList<>();
    int first = 0;
    long before = 0;
    for (T example : examples) {
      int next = loss.terms(example);
      long owner = (2 * before + next) * group.size() / (2 * terms + 1);
      before += next;
      if (owner < group.rank()) {
        first++;
      } else if (owner == group.rank()) {
        own.add(loss.prepare(example));
      }
    }
    return new Batch<>(own, first, examples.size(), terms);
  }

  Supplier<Result> run(Batch<E> batch, long number) {
    try (Scope scope = device.scope()) {
      Tensor sum = scope.empty(1, 1);
      while (!addGradientsOfAll(batch, number, sum)) {
        optimizer.discardGradients();
      }
      Supplier<float[]> mean = sum.toArrayLater();
      DoubleSupplier norm = optimizer.updateLater();
      return () -> new Result(mean.get()[0], (float) norm.getAsDouble());
    }
  }

  /** Whether the weights are small enough to be squared, as a forward pass will. */
  boolean hasFiniteWeights() {
    try (Scope scope = device.scope()) {
      Tensor squares = scope.filled(0, 1);
      parametersOf(settings).stream()
          .flatMap(parameters -> parameters.valuesByName().values().stream())
          .forEach(value -> Backend.of(device).addSquares(value, null, squares));
      return Float.isFinite(squares.item());
    }
  }

  /** That of the first group. */
  double rate(long number) {
    return settings.groups().getFirst().rate() * settings.schedule().factor(number);
  }

  Device device() {
    return device;
  }

  ProcessGroup group() {
    return group;
  }

  public Optimizer optimizer() {
    return optimizer;
  }

  @Override
  public void close() {
    if (replicas != null) {
      replicas.close();
    }
    optimizer.close();
  }

  /** A rank that had no room never tries again alone, since its first sums may be out already. */
  private boolean addGradientsOfAll(Batch<E> batch, long number, Tensor sum) {
    if (replicas == null) {
      return addGradients(batch, number, sum);
    }
    if (passSize == Integer.MAX_VALUE && changesWhenSplit(batch.examples)) {
      throw new InvalidInputException(
          "The ranks would each see a part of a batch, "
              + NO_SUM
              + " Use one process, or accept that by setting `passSize`.");
    }
    replicas.begin();
    return replicas.finish(sum, addGradients(batch, number, sum));
  }

  /** Tells whether there was room. If not, passes are smaller from now on. */
  private boolean addGradients(Batch<E> batch, long number, Tensor sum) {
    Backend backend = Backend.of(device);
    int done = 0;
    backend.fill(sum, 0);
    for (List<E> pass : Partition.of(batch.examples, loss::size, passSize)) {
      int[] places = IntStream.range(done, done + pass.size()).map(i -> batch.first + i).toArray();
      done += pass.size();
      try (Step whole = Step.training(device, seed, number).withArithmetic(arithmetic)) {
        Step step = pass.size() == batch.ofSize ? whole : whole.withPlaces(places);
        Tensor share = Elementwise.scale(step, loss.sum(step, pass), 1f / Math.max(1, batch.terms));
        if (replicas != null && done == batch.examples.size()) {
          replicas.backward(step, share);
        } else {
          step.backward(share);
        }
        backend.binary(Binary.ADD, sum, share.region(0, 1, 1), sum);
      } catch (OutOfDeviceMemoryException e) {
        if (pass.size() == 1) {
          throw loss.doesNotFit(pass.getFirst(), e);
        }
        if (changesWhenSplit(pass)) {
          throw new OutOfDeviceMemoryException(
              "The device has no room for %d examples at once, %s Use smaller batches, or a smaller `passSize`."
                  .formatted(pass.size(), NO_SUM));
        }
        passSize = Math.max(1, pass.stream().mapToInt(loss::size).sum() / 2);
        if (Partition.of(pass, loss::size, passSize).size() == 1) {
          throw e;
        }
        return false;
      }
    }
    return true;
  }

  /** Tries the loss once, with no tape and no dropout, on these examples and on their halves. */
  private boolean changesWhenSplit(List<E> examples) {
    if (triedApart || examples.size() < 2) {
      return false;
    }
    List<E> first = examples.subList(0, examples.size() / 2);
    try {
      float whole = value(examples);
      float a = value(first);
      float b = value(examples.subList(first.size(), examples.size()));
      triedApart = true;
      // The bound is above bf16's rounding. A loss with its own randomness cannot be judged.
      return Math.abs(whole - a - b) > 0.02 * (Math.abs(a) + Math.abs(b)) + 1e-6
          && whole == value(examples);
    } catch (OutOfDeviceMemoryException _) {
      return changesWhenSplit(first);
    }
  }

  private float value(List<E> examples) {
    try (Step step = Step.inference(device).withArithmetic(arithmetic)) {
      return loss.sum(step, examples).item();
    }
  }
}
