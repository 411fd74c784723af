package dev.stemma.bench.table;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Indexing;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Norms;
import dev.stemma.autograd.Products;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Shapes;
import dev.stemma.autograd.Step;
import dev.stemma.bench.race.Contender;
import dev.stemma.bench.race.Table;
import dev.stemma.bench.race.Table.Subject;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** General operations as a user calls them, under the names that peer_operations.py has. */
final class GeneralOperations {
  private static final int[] MATRIX = {512, 768};
  private static final int[] ROW = {768};
  private static final int[] CUBE = {8, 64, 768};

  private GeneralOperations() {}

  /** After its inputs, an operation is given a matrix of indices. */
  private record Case(
      String name, BiFunction<Step, Tensor[], Tensor> operation, List<int[]> shapes) {}

  static List<Subject> subjects() {
    return all().stream().map(c -> new Subject("operation " + c.name(), t -> race(t, c))).toList();
  }

  /** Each gradient is added to a buffer, as for a parameter. PyTorch only writes its own. */
  private static void race(Table table, Case each) {
    Device device = table.device(Precision.FP32);
    Scope scope = device.lastingScope();
    SplittableRandom random = new SplittableRandom(1);
    Tensor[] dX = each.shapes().stream().map(s -> scope.filled(0, s)).toArray(Tensor[]::new);
    Tensor[] x = new Tensor[dX.length + 1];
    for (int t = 0; t < dX.length; t++) {
      float[] elements = new float[Math.toIntExact(dX[t].size())];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = random.nextFloat(0.5f, 1.5f);
      }
      x[t] = scope.empty(dX[t].shape());
      x[t].set(elements);
    }
    x[dX.length] = scope.ofInts(spread(512 * 768, 768)).region(0, MATRIX);
    Runnable pass =
        () -> {
          try (Step step = Step.training(device, 0, 0)) {
            for (int t = 0; t < dX.length; t++) {
              step.watch(x[t], dX[t]);
            }
            step.backward(Reductions.sum(step, each.operation().apply(step, x)));
            Backend.of(device).synchronize();
          }
        };
    var job = Map.of("task", "operation", "name", each.name(), "shapes", each.shapes());
    Contender ours = table.ours(pass);
    List<Contender> torch = table.rivals(List.of(Engines.torch("fp32")), job);
    table.race("", 1, "calls", ours, torch);
  }

  private static List<Case> all() {
    int[] columns = spread(384, 768);
    int[] rows = spread(512, 512);
    int[] classes = spread(512, 768);
    Formula softplus = Formula.of("softplus", x -> x.maximum(0).add(x.abs().neg().exp().log1p()));
    int[] heads = {96, 64, 64};
    return List.of(
        of("add", (s, x) -> Elementwise.add(s, x[0], x[1]), MATRIX, MATRIX),
        of("multiply by a row", (s, x) -> Elementwise.multiply(s, x[0], x[1]), MATRIX, ROW),
        of(
            "multiply by a middle axis",
            (s, x) -> Elementwise.multiply(s, x[0], x[1]),
            CUBE,
            new int[] {8, 1, 768}),
        of("divide", (s, x) -> Elementwise.divide(s, x[0], x[1]), MATRIX, MATRIX),
        of("exp", (s, x) -> Elementwise.exp(s, x[0]), MATRIX),
        of("log", (s, x) -> Elementwise.log(s, x[0]), MATRIX),
        of("sqrt", (s, x) -> Elementwise.sqrt(s, x[0]), MATRIX),
        of("abs", (s, x) -> Elementwise.abs(s, x[0]), MATRIX),
        of("sin", (s, x) -> Elementwise.sin(s, x[0]), MATRIX),
        of("pow", (s, x) -> Elementwise.pow(s, x[0], 1.7f), MATRIX),
        of("clamp", (s, x) -> Elementwise.clamp(s, x[0], 0.7f, 1.2f), MATRIX),
        of("tanh", (s, x) -> Elementwise.activate(s, x[0], Activation.TANH), MATRIX),
        of("gelu", (s, x) -> Elementwise.activate(s, x[0], Activation.GELU), MATRIX),
        of("silu", (s, x) -> Elementwise.activate(s, x[0], Activation.SILU), MATRIX),
        of("softplus, a user's formula", (s, x) -> Elementwise.apply(s, softplus, x[0]), MATRIX),
        of(
            "where",
            (s, x) -> Elementwise.where(s, Elementwise.greater(s, x[0], x[1]), x[0], x[1]),
            MATRIX,
            MATRIX),
        of("sum, last axis", (s, x) -> Reductions.sum(s, x[0], -1), MATRIX),
        of("mean, first axis", (s, x) -> Reductions.mean(s, x[0], 0), MATRIX),
        of("max, middle axis", (s, x) -> Reductions.max(s, x[0], 1), CUBE),
        of("softmax, last axis", (s, x) -> Reductions.softmax(s, x[0], -1), MATRIX),
        of("softmax, middle axis", (s, x) -> Reductions.softmax(s, x[0], 1), CUBE),
        of("logSoftmax", (s, x) -> Reductions.logSoftmax(s, x[0], -1), MATRIX),
        of("rmsNorm", (s, x) -> Norms.rmsNorm(s, x[0], x[1], 1e-5f), MATRIX, ROW),
        of(
            "layerNorm",
            (s, x) -> Norms.addNorm(s, x[0], 0, null, x[1], x[2], 1e-5f),
            MATRIX,
            ROW,
            ROW),
        of("crossEntropy", (s, x) -> Losses.crossEntropy(s, x[0], classes), MATRIX),
        of("transpose", (s, x) -> Shapes.transpose(s, x[0]), MATRIX),
        of("permute", (s, x) -> Shapes.permute(s, x[0], 0, 2, 1, 3), new int[] {8, 64, 12, 64}),
        of("slice", (s, x) -> Shapes.slice(s, x[0], 1, 128, 384), MATRIX),
        of("expand", (s, x) -> Shapes.expand(s, x[0], CUBE), new int[] {8, 1, 768}),
        of("concatenate", (s, x) -> Shapes.concatenate(s, List.of(x[0], x[1]), -1), MATRIX, MATRIX),
        of("select columns", (s, x) -> Indexing.select(s, x[0], 1, columns), MATRIX),
        of("gather rows", (s, x) -> Rows.gather(s, x[0], rows), MATRIX),
        of("gather", (s, x) -> Indexing.gather(s, x[0], 1, x[1]), MATRIX),
        of("scatterAdd", (s, x) -> Indexing.scatterAdd(s, x[0], 1, x[2], x[1]), MATRIX, MATRIX),
        of("batched matmul", (s, x) -> Products.matmul(s, x[0], x[1]), heads, heads),
        of(
            "linear, one row",
            (s, x) -> Products.linear(s, x[0], x[1], x[2], Activation.NONE),
            new int[] {1, 768},
            new int[] {768, 768},
            ROW));
  }

  private static Case of(String name, BiFunction<Step, Tensor[], Tensor> f, int[]... shapes) {
    return new Case(name, f, List.of(shapes));
  }

  private static int[] spread(int count, int limit) {
    return IntStream.range(0, count).map(i -> (int) (i * 7919L % limit)).toArray();
  }
}
