package dev.stemma.kernels;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AdamStep;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Binary;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Normalized;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.RowSegments;
import dev.stemma.tensor.spi.Strided;
import dev.stemma.tensor.spi.Unary;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one list of cases that every device must pass: each operation, with each of its options. */
public final class DeviceCases {
  /** The tolerance for a device that computes in fp32. */
  public static final double FP32_TOLERANCE = 5e-5;

  private static final Dropout DROPOUT = new Dropout(0.3f, 0x5EED);
  private static final boolean[] NO_AND_YES = {false, true};

  private final List<DeviceCase> cases = new ArrayList<>();

  private DeviceCases() {}

  /** Cases of a few thousand elements at most, which even an emulated device gets through. */
  public static List<DeviceCase> small() {
    DeviceCases list = new DeviceCases();
    list.onMatrices(1, 1);
    list.onMatrices(5, 37);
    list.products(1, 1, 1);
    list.products(7, 19, 13);
    list.products(5, 19, 1);
    list.batches(3, 7, 19, 13);
    list.activations(3, 18, 5);
    list.attention(1, 1, 1);
    list.attention(2, 5, 3, 1, 7);
    list.attention(1, 32, 2, 9);
    list.windows(2, 5, 1, 0, new int[] {3, 1}, new int[] {3, 2});
    list.windows(1, 8, 60, 0, new int[] {19, 2}, new int[] {19, 7});
    list.windows(1, 4, 3, 17, new int[] {21, 2}, new int[] {5, 40});
    list.arcs(1, 1);
    list.arcs(19, 4, 1, 9);
    list.labels(1, 1, 1);
    list.labels(3, 5, 19);
    list.betweenKernels(1, 8);
    list.betweenKernels(11, 136);
    list.biasAttention(2, 12, 18, 1, 3);
    list.cases.addAll(StridedCases.of(1, 1));
    list.cases.addAll(StridedCases.of(12, 3, 5, 19));
    list.cases.addAll(StridedCases.of(12, 2, 3, 2, 3, 2, 4));
    list.extremes();
    list.nans();
    return List.copyOf(list.cases);
  }

  /** Cases that span several threads, cache blocks and tiles. */
  public static List<DeviceCase> large() {
    DeviceCases list = new DeviceCases();
    list.onMatrices(131, 384);
    list.onMatrices(3, 20_011);
    list.onMatrices(2_003, 3);
    list.products(48, 64, 96);
    list.batches(2, 130, 70, 9);
    list.batches(2, 3, 190, 180);
    list.products(101, 277, 67);
    list.products(13, 150, 1_601);
    list.products(530, 5, 130);
    list.products(1, 700, 390);
    list.products(1_024, 3, 21);
    list.activations(29, 290, 70);
    list.attention(3, 32, 21, 5, 60, 1, 16);
    list.attention(2, 64, 33, 8);
    list.attention(1, 12, 290, 2);
    list.attention(2, 19, 3, 97);
    list.windows(2, 32, 9, 9, new int[] {150, 7}, new int[] {150, 7});
    list.windows(1, 72, 200, 0, new int[] {70, 1}, new int[] {90, 33});
    list.arcs(500, 17, 1, 40, 6);
    list.arcs(9, 310, 3);
    list.labels(45, 50, 100);
    list.betweenKernels(131, 384);
    list.biasAttention(3, 64, 33, 8);
    list.cases.addAll(StridedCases.of(9, 3, 70, 131));
    list.cases.addAll(StridedCases.of(4, 2, 17_001));
    list.cases.addAll(StridedCases.of(4, 1_100, 9));
    return List.copyOf(list.cases);
  }

  public static List<DeviceCase> all() {
    return Stream.concat(small().stream(), large().stream()).toList();
  }

  private void add(String name, BiConsumer<Backend, Operands> body) {
    cases.add(new DeviceCase(name, body));
  }

  private void batches(int count, int m, int n, int depth) {
    for (String form : List.of("NN", "NT", "TN")) {
      boolean first = form.charAt(0) == 'T';
      boolean second = form.charAt(1) == 'T';
      add(
          "batchedMatmul %s %dx%dx%dx%d".formatted(form, count, m, n, depth),
          (d, t) ->
              d.batchedMatmul(
                  t.random(count, first ? depth : m, first ? m : depth),
                  first,
                  t.random(count, second ? n : depth, second ? depth : n),
                  second,
                  target(t, second, count, m, n),
                  second));
    }
  }

  private void onMatrices(int n, int width) {
    String shape = " " + n + "x" + width;
    copies(shape, n, width);
    maps(shape, n, width);
    combinations(shape, n, width);
    reductions(shape, n, width);
    biases(shape, n, width, ElementType.F32, ElementType.F32);
    norms(shape, n, width);
    losses(shape, n, width);
    optimiser(shape, n, width);
  }

  private void copies(String shape, int n, int width) {
    add("fill" + shape, (d, t) -> d.fill(t.output(n, width), -2.5f));
    add(
        "copy columns" + shape,
        (d, t) ->
            d.copy(
                Strided.columnsOf(t.random(n, width + 3), 2),
                Strided.columnsOf(t.output(n, width + 5), 1),
                n,
                width));
    add(
        "copy from transposed" + shape,
        (d, t) ->
            d.copy(
                Strided.columnsOf(t.random(width, n), 0).transposed(),
                Strided.columnsOf(t.output(n, width), 0),
                n,
                width));
    add(
        "copy one row to transposed" + shape,
        (d, t) ->
            d.copy(
                new Strided(t.random(width), 0, 0, 1),
                Strided.columnsOf(t.output(width, n), 0).transposed(),
                n,
                width));
    for (boolean add : NO_AND_YES) {
      add(
          "segmentSum" + shape + (add ? " adding" : ""),
          (d, t) -> {
            // Groups have 2, 0, 1, 2, 0, 1... entries, and two target rows have no group.
            int[] starts = new int[n + 1];
            Arrays.setAll(starts, g -> g == 0 ? 0 : starts[g - 1] + (g + 1) % 3);
            RowSegments mix =
                new RowSegments(
                    t.distinctIntsBelow(n + 2, n),
                    t.ints(starts),
                    t.intsBetween(0, 4, starts[n]),
                    t.random(starts[n]));
            d.segmentSum(t.random(4, width), mix, target(t, add, n + 2, width), add);
          });
    }
  }

  /** Every formula takes the same way through a tensor, so one stands for all in a large case. */
  private static <F> List<F> allIfSmall(int n, int width, F[] all, F one) {
    return n * width < 1_000 ? List.of(all) : List.of(one);
  }

  private void maps(String shape, int n, int width) {
    for (boolean inPlace : NO_AND_YES) {
      String how = shape + (inPlace ? " in place" : "");
      for (Unary f : allIfSmall(n, width, Unary.values(), Unary.GELU)) {
        double lowest = f == Unary.LOG || f == Unary.SQRT ? 0.01 : -5;
        add(
            "unary " + f + how,
            (d, t) -> {
              Tensor x = t.between(lowest, 5, n, width);
              d.unary(f, x, inPlace ? x : t.output(n, width));
            });
        add(
            "map the gradient of " + f + how,
            (d, t) -> {
              Tensor dY = t.random(n, width);
              Tensor x = t.between(lowest, 5, n, width);
              d.map(
                  f.gradient(),
                  View.of(inPlace ? dY : t.output(n, width)),
                  View.of(dY),
                  View.of(x));
            });
      }
      add(
          "dropout" + how,
          (d, t) -> {
            Tensor x = t.random(n, width);
            d.dropout(x, DROPOUT, inPlace ? x : t.output(n, width));
          });
    }
    add(
        "dropout by rows" + shape,
        (d, t) -> d.dropout(t.random(n, width), byRows(t, n), t.output(n, width)));
    add(
        "dropout none" + shape,
        (d, t) -> d.dropout(t.random(n, width), Dropout.NONE, t.output(n, width)));
  }

  private void combinations(String shape, int n, int width) {
    int[] whole = {n, width};
    int[] row = {width};
    int[] column = {n, 1};
    int[] element = {1};
    int[][][] pairs = {{whole, row}, {column, whole}, {whole, element}, {row, column}};
    for (Binary f : allIfSmall(n, width, Binary.values(), Binary.DIVIDE)) {
      for (int[][] pair : pairs) {
        add(
            "binary " + f + shape + " of " + Arrays.deepToString(pair),
            (d, t) -> d.binary(f, t.random(pair[0]), t.between(1, 2, pair[1]), t.output(whole)));
      }
      add(
          "binary " + f + shape + " of few values",
          (d, t) ->
              d.binary(
                  f,
                  t.among(new float[] {0, 1, 2}, whole),
                  t.among(new float[] {f == Binary.DIVIDE ? 4 : 0, 1, -2}, whole),
                  t.output(whole)));
      for (boolean first : NO_AND_YES) {
        add(
            "binary " + f + shape + " in place of " + (first ? "a" : "b"),
            (d, t) -> {
              Tensor a = t.random(whole);
              Tensor b = t.between(1, 2, whole);
              d.binary(f, a, b, first ? a : b);
            });
      }
    }
  }

  private static void reduceRows(Backend d, Reduction f, Tensor x, Tensor y) {
    d.reduce(f, Unary.IDENTITY.formula(), View.of(y, x.rows(), 1), false, View.of(x));
  }

  private void reductions(String shape, int n, int width) {
    for (Reduction f : Reduction.values()) {
      add(
          "reduce rows " + f + shape,
          (d, t) -> reduceRows(d, f, t.between(-3, -1, n, width), t.output(n)));
    }
    add("argmaxRows" + shape, (d, t) -> d.argmaxRows(t.random(n, width), t.intOutput(n)));
    add(
        "argmaxRows with ties" + shape,
        (d, t) ->
            d.argmaxRows(
                t.among(new float[] {Float.NEGATIVE_INFINITY, -2, -1}, n, width), t.intOutput(n)));
    int k = Math.min(width, 4);
    add("topK" + shape, (d, t) -> d.topK(t.random(n, width), t.output(n, k), t.intOutput(n * k)));
    add(
        "topK with ties" + shape,
        (d, t) ->
            d.topK(
                t.among(new float[] {Float.NEGATIVE_INFINITY, -2, -1}, n, width),
                t.output(n, k),
                t.intOutput(n * k)));
    add("addColumnSums" + shape, (d, t) -> d.addColumnSums(t.random(n, width), t.random(width)));
  }

  private void norms(String shape, int n, int width) {
    add(
        "addNormBackward frozen, with dropout by rows" + shape,
        (d, t) -> {
          Dropout dropout = byRows(t, n);
          Tensor gain = t.random(width);
          Normalized kept = new Normalized(t.output(n, width), t.output(n));
          d.addNorm(
              t.random(n, width),
              null,
              dropout,
              null,
              gain,
              t.random(width),
              1e-2f,
              kept,
              t.output(n, width));
          d.addNormBackward(
              t.random(n, width), kept, gain, dropout, t.output(n, width), null, null, null, null);
        });
    for (Dropout dropout : List.of(Dropout.NONE, DROPOUT)) {
      for (boolean residual : NO_AND_YES) {
        String how = shape + describe(dropout) + (residual ? " residual" : "");
        for (boolean keep : NO_AND_YES) {
          add(
              "addNorm" + how + (keep ? " kept" : ""),
              (d, t) ->
                  d.addNorm(
                      t.between(-1, 3, n, width),
                      null,
                      dropout,
                      residual ? t.random(n, width) : null,
                      t.random(width),
                      t.random(width),
                      1e-2f,
                      keep ? new Normalized(t.output(n, width), t.output(n)) : null,
                      t.output(n, width)));
        }
        add(
            "addNormBackward" + how,
            (d, t) ->
                d.addNormBackward(
                    t.random(n, width),
                    new Normalized(t.random(n, width), t.between(0.5, 2, n)),
                    t.random(width),
                    dropout,
                    t.output(n, width),
                    null,
                    residual ? t.output(n, width) : null,
                    t.random(width),
                    t.random(width)));
      }
    }
  }

  private void betweenKernels(int n, int width) {
    biases(" bf16 " + n + "x" + width, n, width, ElementType.BF16, ElementType.BF16);
    biases(" bf16 to fp32 " + n + "x" + width, n, width, ElementType.BF16, ElementType.F32);
  }

  private void biases(String shape, int n, int width, ElementType from, ElementType to) {
    for (Unary f : List.of(Unary.IDENTITY, Unary.GELU)) {
      if (from == ElementType.F32) {
        add(
            "linear " + f + shape,
            (d, t) ->
                d.linear(
                    t.random(n, 2),
                    t.random(width, 2),
                    t.random(width),
                    f,
                    null,
                    t.output(n, width)));
        add(
            "linear with dropout " + f + shape,
            (d, t) ->
                d.linear(
                    t.random(n, 2),
                    t.random(width, 2),
                    f == Unary.GELU ? t.random(width) : null,
                    f,
                    byRows(t, n),
                    null,
                    t.output(n, width)));
      }
      add(
          "activationBackward with dropout " + f + shape,
          (d, t) ->
              d.activationBackward(
                  f,
                  t.random(from, n, width),
                  t.random(width),
                  byRows(t, n),
                  t.random(to, n, width),
                  t.output(from, n, width),
                  t.random(width)));
      add(
          "activationBackward " + f + shape,
          (d, t) ->
              d.activationBackward(
                  f,
                  t.random(from, n, width),
                  t.random(width),
                  t.random(to, n, width),
                  t.output(from, n, width),
                  t.random(width)));
      add(
          "activationBackward in place, with no bias " + f + shape,
          (d, t) -> {
            Tensor dY = t.random(to, n, width);
            d.activationBackward(
                f,
                t.random(from, n, width),
                null,
                dY,
                dY,
                f == Unary.GELU ? null : t.random(width));
          });
    }
    if (from == to) {
      add(
          "addNorm biased" + shape,
          (d, t) ->
              d.addNorm(
                  t.random(from, n, width),
                  t.random(width),
                  DROPOUT,
                  t.random(n, width),
                  t.random(width),
                  t.random(width),
                  1e-2f,
                  new Normalized(t.output(n, width), t.output(n)),
                  t.output(n, width)));
      add(
          "addNormBackward biased" + shape,
          (d, t) ->
              d.addNormBackward(
                  t.random(n, width),
                  new Normalized(t.random(n, width), t.between(0.5, 2, n)),
                  t.random(width),
                  DROPOUT,
                  t.output(from, n, width),
                  t.random(width),
                  t.output(n, width),
                  t.random(width),
                  t.random(width)));
    }
  }

  private void biasAttention(int heads, int size, int... lengths) {
    int n = IntStream.of(lengths).sum();
    int width = heads * size;
    for (boolean backward : NO_AND_YES) {
      add(
          "attention%s biased %dx%d %s"
              .formatted(backward ? "Backward" : "", heads, size, Arrays.toString(lengths)),
          (d, t) -> {
            Tensor qkv = t.random(ElementType.BF16, n, 3 * width);
            Tensor bias = backward ? t.random(3 * width) : null;
            var inputs = AttentionInputs.ofQkv(qkv, t.offsets(lengths), heads, DROPOUT, null);
            Tensor y = t.output(ElementType.BF16, n, width);
            Tensor logSums = t.output(n, heads);
            d.attention(inputs, bias, y, logSums);
            if (backward) {
              var gradients =
                  AttentionInputs.Gradients.ofQkv(t.output(ElementType.BF16, n, 3 * width), null);
              d.attentionBackward(
                  inputs, bias, y, logSums, t.random(ElementType.BF16, n, width), gradients);
            }
          });
    }
    add(
        "attentionBackward relative on bf16 %dx%d %s"
            .formatted(heads, size, Arrays.toString(lengths)),
        (d, t) -> {
          Offsets sequences = t.offsets(lengths);
          int distances = 2 * sequences.longest() - 1;
          var terms =
              new AttentionInputs.Relative(
                  t.random(ElementType.BF16, n, width),
                  t.random(ElementType.BF16, distances, width),
                  t.intsBetween(0, 3, n),
                  t.random(n, heads));
          Tensor qkv = t.random(ElementType.BF16, n, 3 * width);
          var inputs = AttentionInputs.ofQkv(qkv, sequences, heads, Dropout.NONE, terms);
          Tensor y = t.output(ElementType.BF16, n, width);
          Tensor logSums = t.output(n, heads);
          d.attention(inputs, null, y, logSums);
          var dTerms =
              new AttentionInputs.RelativeGradients(
                  t.output(ElementType.BF16, n, width),
                  t.output(distances, width),
                  t.output(n, heads));
          var gradients =
              AttentionInputs.Gradients.ofQkv(t.output(ElementType.BF16, n, 3 * width), dTerms);
          d.attentionBackward(
              inputs, null, y, logSums, t.random(ElementType.BF16, n, width), gradients);
        });
  }

  private void losses(String shape, int n, int width) {
    add(
        "softmaxCrossEntropy" + shape,
        (d, t) ->
            d.softmaxCrossEntropy(
                t.between(-8, 8, n, width),
                t.intsBetween(-1, Math.min(width, 5), n),
                t.output(n),
                t.output(n, width)));
  }

  private void optimiser(String shape, int n, int width) {
    for (boolean someRows : NO_AND_YES) {
      String how = shape + (someRows ? " some rows" : "");
      Function<Operands, @Nullable Tensor> rows =
          t -> someRows ? t.distinctIntsBelow(n, n / 2 + 1) : null;
      add(
          "addSquares" + how,
          (d, t) -> d.addSquares(t.random(n, width), rows.apply(t), t.between(1, 2, 1)));
      for (boolean clipped : NO_AND_YES) {
        add(
            "adamW" + how + (clipped ? " clipped" : ""),
            (d, t) ->
                d.adamW(
                    new AdamStep(0.1f, 0.9f, 0.99f, 1e-3f, 0.2f, 5, 3),
                    new AdamStep.State(
                        t.random(n, width),
                        t.random(n, width),
                        t.random(n, width),
                        t.between(0, 0.1, n, width)),
                    rows.apply(t),
                    t.of(new float[] {clipped ? 100 : 4}, 1)));
      }
    }
  }

  private void products(int m, int n, int depth) {
    String shape = " " + m + "x" + n + "x" + depth;
    for (boolean add : NO_AND_YES) {
      for (String form : List.of("NN", "NT", "TN")) {
        boolean transposeA = form.equals("TN");
        boolean transposeB = form.equals("NT");
        add(
            "matmul " + form + shape + (add ? " adding" : ""),
            (d, t) ->
                d.matmul(
                    transposeA ? t.random(depth, m) : t.random(m, depth),
                    transposeA,
                    transposeB ? t.random(n, depth) : t.random(depth, n),
                    transposeB,
                    target(t, add, m, n),
                    add));
      }
    }
    for (boolean packed : NO_AND_YES) {
      linear(m, n, depth, Unary.IDENTITY, packed, /* bias= */ false, /* keep= */ false);
      linear(m, n, depth, Unary.GELU, packed, /* bias= */ true, /* keep= */ !packed);
    }
  }

  private void activations(int m, int n, int depth) {
    for (Unary f : Unary.values()) {
      for (boolean keep : NO_AND_YES) {
        linear(m, n, depth, f, /* packed= */ false, /* bias= */ true, keep);
      }
    }
  }

  private void linear(
      int m, int n, int depth, Unary f, boolean packed, boolean bias, boolean keep) {
    String options = (bias ? " bias" : "") + (keep ? " kept" : "");
    double high = 2 / Math.sqrt(depth);
    boolean positive = f == Unary.LOG || f == Unary.SQRT;
    add(
        (packed ? "packedLinear " : "linear ") + f + " " + m + "x" + n + "x" + depth + options,
        (d, t) -> {
          Tensor x = t.between(positive ? 0 : -1, 1, m, depth);
          Tensor weight = t.between(positive ? 0 : -high, high, n, depth);
          Tensor shift = bias ? t.between(0.1, 1, n) : null;
          if (packed) {
            d.packedLinear(x, d.pack(t.scope(), weight), shift, f, t.output(m, n));
          } else {
            d.linear(x, weight, shift, f, keep ? t.output(m, n) : null, t.output(m, n));
          }
        });
  }

  private void attention(int heads, int size, int... lengths) {
    int n = IntStream.of(lengths).sum();
    int width = heads * size;
    for (Dropout dropout : List.of(Dropout.NONE, DROPOUT)) {
      for (boolean relative : NO_AND_YES) {
        String how =
            " %dx%d %s%s%s"
                .formatted(
                    heads,
                    size,
                    Arrays.toString(lengths),
                    describe(dropout),
                    relative ? " relative" : "");
        Function<Operands, AttentionInputs> inputs =
            t -> {
              Offsets sequences = t.offsets(lengths);
              // With dropout the reach is the least allowed, and without it there is some to spare.
              int reach = sequences.longest() + (dropout.isActive() ? -1 : 2);
              AttentionInputs.Relative terms =
                  relative
                      ? new AttentionInputs.Relative(
                          t.random(n, width),
                          t.random(2 * reach + 1, width),
                          t.intsBetween(0, 3, n),
                          t.random(n, heads))
                      : null;
              return AttentionInputs.ofQkv(
                  t.between(-2, 2, n, 3 * width), sequences, heads, dropout, terms);
            };
        add(
            "attention" + how,
            (d, t) -> d.attention(inputs.apply(t), null, t.output(n, width), t.output(n, heads)));
        add("attentionBackward" + how, (d, t) -> attendAndReturn(d, t, inputs.apply(t)));
      }
    }
  }

  /** Separate q, k and v, with their own lengths and a window; with a bias and dropout, or not. */
  private void windows(int heads, int size, int before, int after, int[] queries, int[] keys) {
    int n = IntStream.of(queries).sum();
    int m = IntStream.of(keys).sum();
    int longest = IntStream.of(keys).max().orElseThrow();
    for (boolean biased : NO_AND_YES) {
      add(
          "attentionBackward %dx%d %s on %s, -%d to %d%s"
              .formatted(
                  heads,
                  size,
                  Arrays.toString(queries),
                  Arrays.toString(keys),
                  before,
                  after,
                  biased ? " bias" : ""),
          (d, t) -> {
            int width = heads * size;
            // Exact in bf16, whose rounding would drown the bias's small gradients.
            Tensor kv = t.among(new float[] {-1, -0.5f, -0.125f, 0.25f, 0.75f, 1}, m, 2 * width);
            Offsets asking = t.offsets(queries);
            int[] indices = new int[n];
            Arrays.setAll(indices, row -> 77 + row * Dropout.POSITION_STEP);
            AttentionInputs inputs =
                new AttentionInputs(
                    Strided.columnsOf(t.random(n, width), 0),
                    Strided.columnsOf(kv, width),
                    Strided.columnsOf(kv, 0),
                    heads,
                    size,
                    asking,
                    t.offsets(keys),
                    0.3f,
                    before,
                    after,
                    biased ? t.random(n, heads, longest) : null,
                    null,
                    biased ? new Dropout(0.3f, 5, t.ints(indices)) : Dropout.NONE);
            Tensor dKv = t.output(m, 2 * width);
            attendAndReturn(
                d,
                t,
                inputs,
                new AttentionInputs.Gradients(
                    Strided.columnsOf(t.output(n, width), 0),
                    Strided.columnsOf(dKv, width),
                    Strided.columnsOf(dKv, 0),
                    biased ? t.output(n, heads, longest) : null,
                    null));
          });
    }
  }

  private static void attendAndReturn(Backend device, Operands t, AttentionInputs inputs) {
    int n = inputs.queries().total();
    AttentionInputs.Relative terms = inputs.relative();
    var dTerms =
        terms == null
            ? null
            : new AttentionInputs.RelativeGradients(
                t.output(n, inputs.width()),
                t.output(terms.keys().shape()),
                t.output(n, inputs.heads()));
    attendAndReturn(
        device,
        t,
        inputs,
        AttentionInputs.Gradients.ofQkv(t.output(n, 3 * inputs.width()), dTerms));
  }

  private static void attendAndReturn(
      Backend device, Operands t, AttentionInputs inputs, AttentionInputs.Gradients gradients) {
    Tensor y = t.output(inputs.queries().total(), inputs.width());
    Tensor logSums = t.output(y.rows(), inputs.heads());
    device.attention(inputs, null, y, logSums);
    device.attentionBackward(inputs, null, y, logSums, t.random(y.shape()), gradients);
  }

  private static Dropout byRows(Operands t, int rows) {
    return new Dropout(0.3f, 7, t.intsBetween(Integer.MIN_VALUE, Integer.MAX_VALUE, rows));
  }

  private void arcs(int size, int... lengths) {
    String shape = " " + size + " " + Arrays.toString(lengths);
    int n = IntStream.of(lengths).sum();
    int longest = IntStream.of(lengths).max().orElseThrow();
    add(
        "pairwiseDots" + shape,
        (d, t) ->
            d.pairwiseDots(
                t.random(n, size), t.random(n, size), t.offsets(lengths), t.output(n, longest)));
    add(
        "pairwiseDotsBackward" + shape,
        (d, t) ->
            d.pairwiseDotsBackward(
                t.random(n, size),
                t.random(n, size),
                t.offsets(lengths),
                t.random(n, longest),
                t.output(n, size),
                t.output(n, size)));
  }

  private void labels(int n, int labels, int size) {
    String shape = " " + n + "x" + labels + "x" + size;
    add(
        "groupedDots" + shape,
        (d, t) ->
            d.groupedDots(t.random(n, labels * size), t.random(n, size), t.output(n, labels)));
    add(
        "groupedDotsBackward" + shape,
        (d, t) ->
            d.groupedDotsBackward(
                t.random(n, labels * size),
                t.random(n, size),
                t.random(n, labels),
                t.output(n, labels * size),
                t.output(n, size)));
  }

  /** Masks, zeros, and arguments at which a careless exp overflows. */
  private void extremes() {
    float[] values = {Backend.MASKED, -200, -88, -20, -1e-30f, 0, 1e-30f, 20, 80, 200, 1e9f};
    int n = values.length;
    for (Unary f : EnumSet.complementOf(EnumSet.of(Unary.LOG, Unary.SQRT))) {
      add("unary " + f + " extremes", (d, t) -> d.unary(f, t.of(values, n), t.output(n)));
      add(
          "map the gradient of " + f + " extremes",
          (d, t) ->
              d.map(
                  f.gradient(),
                  View.of(t.output(n)),
                  View.of(t.between(1, 2, n)),
                  View.of(t.of(values, n))));
    }
    float[] logits = {1, Backend.MASKED, 2, 300, -300, Backend.MASKED, -500, -501, Backend.MASKED};
    add(
        "softmaxCrossEntropy extremes",
        (d, t) ->
            d.softmaxCrossEntropy(
                t.of(logits, 3, 3), t.ints(2, 1, 0), t.output(3), t.output(3, 3)));
    add(
        "adamW untouched",
        (d, t) ->
            d.adamW(
                new AdamStep(0.1f, 0.9f, 0.999f, 1e-8f, 0.01f, 5, 1),
                new AdamStep.State(t.random(n), zeros(t, n), zeros(t, n), zeros(t, n)),
                null,
                zeros(t, 1)));
  }

  /** A NaN must reach the loss, where training sees it, and must not spread to other rows. */
  private void nans() {
    int n = 3;
    int width = 21;
    for (Unary f : EnumSet.complementOf(EnumSet.of(Unary.LOG, Unary.SQRT))) {
      add("unary " + f + " NaN", (d, t) -> d.unary(f, t.withNan(n, width), t.output(n, width)));
    }
    for (Reduction f : Reduction.values()) {
      add(
          "reduce rows " + f + " NaN",
          (d, t) -> reduceRows(d, f, t.withNan(n, width), t.output(n)));
    }
    add(
        "topK NaN",
        (d, t) -> d.topK(t.withNan(n, width), t.output(n, width), t.intOutput(n * width)));
    add("argmaxRows NaN", (d, t) -> d.argmaxRows(t.withNan(n, width), t.intOutput(n)));
    add(
        "binary MASK NaN",
        (d, t) -> d.binary(Binary.MASK, t.withNan(n, width), zeros(t, width), t.output(n, width)));
    add(
        "linear NaN",
        (d, t) ->
            d.linear(
                t.withNan(n, width), t.random(5, width), null, Unary.GELU, null, t.output(n, 5)));
    add(
        "attention NaN",
        (d, t) ->
            d.attention(
                AttentionInputs.ofQkv(
                    t.withNan(5, width), t.offsets(1, 3, 1), 1, Dropout.NONE, null),
                null,
                t.output(5, width / 3),
                t.output(5, 1)));
    add(
        "softmaxCrossEntropy NaN",
        (d, t) ->
            d.softmaxCrossEntropy(
                t.withNan(n, width), t.ints(0, 1, 2), t.output(n), t.output(n, width)));
    add("addSquares NaN", (d, t) -> d.addSquares(t.withNan(n, width), null, zeros(t, 1)));
    add(
        "adamW NaN",
        (d, t) ->
            d.adamW(
                new AdamStep(0.1f, 0.9f, 0.99f, 1e-3f, 0, 5, 1),
                new AdamStep.State(
                    t.random(width), t.withNan(width), zeros(t, width), zeros(t, width)),
                null,
                zeros(t, 1)));
  }

  private static Tensor target(Operands t, boolean add, int... shape) {
    return add ? t.random(shape) : t.output(shape);
  }

  private static Tensor zeros(Operands t, int size) {
    return t.of(new float[size], size);
  }

  private static String describe(Dropout dropout) {
    return dropout.isActive() ? " dropout" : "";
  }
}
