package dev.stemma.autograd;

import dev.stemma.autograd.SelfAttention.RelativeTerms;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** A use of every operation. Inputs and results come from bench/peers/framework_fixtures.py. */
final class OperationCases {
  private static final float RATE = 0.3f;
  private static final float EPSILON = 0.01f;

  private OperationCases() {}

  interface Computation extends BiFunction<Step, Tensor[], Tensor> {}

  private interface BinaryOperation {
    Tensor apply(Step step, Tensor a, Tensor b);
  }

  /** The name's first word is the operation that the case is about. */
  record Case(String name, Computation computation) {
    String operation() {
      return name.split(" ", 2)[0];
    }

    boolean drops() {
      return name.contains("dropout");
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Case> all() {
    return Stream.of(
            broadcasts("add", Elementwise::add),
            broadcasts("subtract", Elementwise::subtract),
            broadcasts("multiply", Elementwise::multiply),
            broadcasts("divide", Elementwise::divide),
            Stream.of(Activation.values()).flatMap(OperationCases::activated),
            general(),
            formulas(),
            overAxes(),
            indexed(),
            losses(),
            attention(),
            fused())
        .flatMap(cases -> cases);
  }

  private static Stream<Case> broadcasts(String name, BinaryOperation f) {
    return Stream.concat(
        Stream.of(
                "alike",
                "by a row",
                "of a column",
                "by a cell",
                "of a column by a row",
                "by a middle axis",
                "of crossed axes",
                "by all rows")
            .map(kind -> new Case(name + " " + kind, (s, x) -> f.apply(s, x[0], x[1]))),
        Stream.of(new Case(name + " itself", (s, x) -> f.apply(s, x[0], x[0]))));
  }

  private static Stream<Case> activated(Activation f) {
    return Stream.of(
        new Case("activate " + f, (s, x) -> Elementwise.activate(s, x[0], f)),
        new Case("linear " + f, (s, x) -> Products.linear(s, x[0], x[1], x[2], f)));
  }

  private static Stream<Case> general() {
    int[][] groups = {{0, 1, 3}, {}, {1}, {2, 2, 0}};
    return Stream.of(
        new Case("scale", (s, x) -> Elementwise.scale(s, x[0], -1.5f)),
        new Case("exp", (s, x) -> Elementwise.exp(s, x[0])),
        new Case("log", (s, x) -> Elementwise.log(s, x[0])),
        new Case("sqrt", (s, x) -> Elementwise.sqrt(s, x[0])),
        new Case("dropout", (s, x) -> Elementwise.dropout(s, x[0], RATE)),
        new Case("matmul", (s, x) -> Products.matmul(s, x[0], x[1])),
        new Case("matmul itself", (s, x) -> Products.matmul(s, x[0], x[0])),
        new Case(
            "linear without bias", (s, x) -> Products.linear(s, x[0], x[1], null, Activation.NONE)),
        new Case("linear itself", (s, x) -> Products.linear(s, x[0], x[0], null, Activation.NONE)),
        new Case("rowSums", (s, x) -> Reductions.rowSums(s, x[0])),
        new Case("columnSums", (s, x) -> Reductions.columnSums(s, x[0])),
        new Case("sum", (s, x) -> Reductions.sum(s, x[0])),
        new Case("mean", (s, x) -> Reductions.mean(s, x[0])),
        new Case("softmax", (s, x) -> Reductions.softmax(s, x[0])),
        new Case("reshape", (s, x) -> Shapes.reshape(s, x[0], 4, 3)),
        new Case("transpose", (s, x) -> Shapes.transpose(s, x[0])),
        new Case("slice", (s, x) -> Shapes.slice(s, x[0], 1, 2)),
        new Case("concatenate", (s, x) -> Shapes.concatenate(s, x[0], x[1], x[0])),
        new Case("gather", (s, x) -> Rows.gather(s, x[0], 3, 0, 3, 1)),
        new Case("pool", (s, x) -> Rows.pool(s, x[0], groups)),
        new Case("windows", (s, x) -> Rows.windows(s, x[0], sequences(s), 2)));
  }

  private static Stream<Case> formulas() {
    Formula softplus = Formula.of("softplus", x -> x.maximum(0).add(x.abs().neg().exp().log1p()));
    Formula gated =
        Formula.of("gated", 3, x -> x.get(0).tanh().mul(x.get(1).sigmoid()).div(x.get(2)));
    return Stream.concat(
        Stream.of(1f, 2f, 3f, 4f, 0.5f, -0.5f, -1f, -2f, 1.7f, 0f)
            .map(p -> new Case("pow " + p, (s, x) -> Elementwise.pow(s, x[0], p))),
        Stream.of(
            new Case("apply softplus", (s, x) -> Elementwise.apply(s, softplus, x)),
            new Case("apply gated", (s, x) -> Elementwise.apply(s, gated.with(3), x)),
            new Case("sin", (s, x) -> Elementwise.sin(s, x[0])),
            new Case("cos", (s, x) -> Elementwise.cos(s, x[0])),
            new Case("pow of negatives", (s, x) -> Elementwise.pow(s, x[0], 5)),
            new Case("pow by a tensor", (s, x) -> Elementwise.pow(s, x[0], x[1])),
            new Case("clamp", (s, x) -> Elementwise.clamp(s, x[0], -0.1f, 0.15f)),
            new Case("leakyRelu", (s, x) -> Elementwise.leakyRelu(s, x[0], 0.01f)),
            new Case("maximum", (s, x) -> Elementwise.maximum(s, x[0], x[1])),
            new Case("maximum of equals", (s, x) -> Elementwise.maximum(s, x[0], x[0])),
            new Case("minimum", (s, x) -> Elementwise.minimum(s, x[0], x[1]))));
  }

  private static Stream<Case> overAxes() {
    Stream<Case> eachAxis =
        Stream.of(0, 1, -1)
            .flatMap(
                axis ->
                    Stream.of(
                        new Case("sum " + axis, (s, x) -> Reductions.sum(s, x[0], axis)),
                        new Case("mean " + axis, (s, x) -> Reductions.mean(s, x[0], axis)),
                        new Case("max " + axis, (s, x) -> Reductions.max(s, x[0], axis)),
                        new Case(
                            "argmax " + axis,
                            (s, x) ->
                                Shapes.cast(s, Reductions.argmax(s, x[0], axis), ElementType.F32)),
                        new Case("softmax " + axis, (s, x) -> Reductions.softmax(s, x[0], axis)),
                        new Case(
                            "logSoftmax " + axis, (s, x) -> Reductions.logSoftmax(s, x[0], axis)),
                        new Case("slice " + axis, (s, x) -> Shapes.slice(s, x[0], axis, 1, 2)),
                        new Case(
                            "select " + axis, (s, x) -> Indexing.select(s, x[0], axis, 2, 0, 2)),
                        new Case(
                            "concatenate " + axis,
                            (s, x) -> Shapes.concatenate(s, List.of(x[0], x[1], x[0]), axis))));
    Stream<Case> products =
        Stream.of("batched", "broadcast", "of a matrix", "by a matrix")
            .map(kind -> new Case("matmul " + kind, (s, x) -> Products.matmul(s, x[0], x[1])));
    return Stream.of(
            eachAxis,
            products,
            Stream.of(
                new Case("permute", (s, x) -> Shapes.permute(s, x[0], 0, 2, 1, 3)),
                new Case("permute five", (s, x) -> Shapes.permute(s, x[0], -1, 3, 0, 2, 1)),
                new Case("expand", (s, x) -> Shapes.expand(s, x[0], 2, 3, 2, 4)),
                new Case(
                    "linear of three axes",
                    (s, x) -> Products.linear(s, x[0], x[1], x[2], Activation.NONE)),
                new Case("rmsNorm", (s, x) -> Norms.rmsNorm(s, x[0], x[1], EPSILON)),
                new Case(
                    "rotate",
                    (s, x) -> new Rotary(s, new int[] {0, 1, 7}, 2, 6, 100).rotate(s, x[0]))))
        .flatMap(cases -> cases);
  }

  private static Stream<Case> indexed() {
    return Stream.of(
        new Case("add a constant", (s, x) -> Elementwise.add(s, x[0], 1.5f)),
        new Case("abs", (s, x) -> Elementwise.abs(s, x[0])),
        new Case("greater", (s, x) -> Elementwise.greater(s, x[0], x[1])),
        new Case("equal", (s, x) -> Elementwise.equal(s, Reductions.max(s, x[0], 0), x[0])),
        new Case(
            "where",
            (s, x) -> Elementwise.where(s, s.scope().of(new float[] {2, 0, -1}, 3, 1), x[0], x[1])),
        new Case(
            "take", (s, x) -> Indexing.take(s, x[0], new int[] {5, Indexing.NOTHING, 0, 5}, 2, 2)),
        new Case("gather along an axis", (s, x) -> Indexing.gather(s, x[0], 1, indices(s))),
        new Case("scatterAdd", (s, x) -> Indexing.scatterAdd(s, x[0], 1, indices(s), x[1])),
        new Case(
            "cast BF16",
            (s, x) -> Shapes.cast(s, Shapes.cast(s, x[0], ElementType.BF16), ElementType.F32)));
  }

  private static Tensor indices(Step step) {
    return step.scope().ofInts(2, 0, 2, 1, 0, 0, 1, 2).region(0, 2, 2, 2);
  }

  private static Stream<Case> losses() {
    int[] classes = {2, Losses.SKIP, 0, 2};
    float[] weights = {0.5f, 1, 2};
    float[] targets = {1, 0, Losses.SKIP, 0.25f, Losses.SKIP, 1};
    return Stream.of(
        new Case(
            "crossEntropy weighted", (s, x) -> Losses.crossEntropy(s, x[0], classes, weights, 0)),
        new Case(
            "crossEntropy smoothed", (s, x) -> Losses.crossEntropy(s, x[0], classes, null, 0.2f)),
        new Case(
            "crossEntropy with both",
            (s, x) -> Losses.crossEntropy(s, x[0], classes, weights, 0.2f)),
        new Case("crossEntropy of distributions", (s, x) -> Losses.crossEntropy(s, x[0], x[1])),
        new Case(
            "binaryCrossEntropy weighted",
            (s, x) -> Losses.binaryCrossEntropy(s, x[0], s.scope().of(targets, 2, 3), x[1])),
        new Case("squaredError", (s, x) -> Losses.squaredError(s, x[0], x[1])),
        new Case("absoluteError", (s, x) -> Losses.absoluteError(s, x[0], x[1])));
  }

  /** Each kind is x[0], x[1] and x[2] as q, k and v, and what else it needs. */
  private static Stream<Case> attention() {
    Map<String, BiFunction<Step, Tensor[], Attention>> kinds = new LinkedHashMap<>();
    Function<Step, Attention> plain = s -> Attention.over(sequences(s), 2);
    kinds.put("scaled", (s, _) -> plain.apply(s).withScale(0.9f));
    kinds.put("causal", (s, _) -> plain.apply(s).causal());
    kinds.put("sliding", (s, _) -> plain.apply(s).withWindow(1, 2));
    kinds.put("biased", (s, x) -> plain.apply(s).withBias(x[3]));
    kinds.put(
        "crossed",
        (s, x) -> plain.apply(s).withKeys(Offsets.of(s.scope(), 2, 5, 1)).withBias(x[3]));
    kinds.put(
        "cached",
        (s, _) ->
            plain.apply(s).withKeys(Offsets.of(s.scope(), 3, 3, 5)).causal().withWindow(2, 9));
    kinds.put(
        "by distance",
        (s, x) ->
            plain
                .apply(s)
                .withWindow(1, 2)
                .withRelative(new RelativeTerms(x[3], x[4], segments(s), x[5])));
    return kinds.entrySet().stream()
        .flatMap(
            kind ->
                Stream.of(
                    new Case(
                        "attend " + kind.getKey(),
                        (s, x) -> kind.getValue().apply(s, x).attend(s, x[0], x[1], x[2])),
                    new Case(
                        "weights " + kind.getKey(),
                        (s, x) -> kind.getValue().apply(s, x).weights(s, x[0], x[1], 1))));
  }

  private static Tensor segments(Step step) {
    return step.scope().ofInts(0, 0, 1, 0, 0, 0, 0, 2);
  }

  private static Stream<Case> fused() {
    float[] targets = {1, 0, Losses.SKIP, 0.25f, Losses.SKIP, 1};
    return Stream.of(
        new Case("addNorm", (s, x) -> Norms.addNorm(s, x[0], 0, null, x[1], x[2], EPSILON)),
        new Case("addNorm itself", (s, x) -> Norms.addNorm(s, x[0], 0, x[0], x[1], x[2], EPSILON)),
        new Case(
            "addNorm residual", (s, x) -> Norms.addNorm(s, x[0], 0, x[1], x[2], x[3], EPSILON)),
        new Case(
            "addNorm dropout", (s, x) -> Norms.addNorm(s, x[0], RATE, x[1], x[2], x[3], EPSILON)),
        new Case("attend", (s, x) -> SelfAttention.attend(s, x[0], sequences(s), 2, 0)),
        new Case("attend dropout", (s, x) -> SelfAttention.attend(s, x[0], sequences(s), 2, RATE)),
        new Case("attend relative", (s, x) -> attendRelative(s, x, 0)),
        new Case("attend relative dropout", (s, x) -> attendRelative(s, x, RATE)),
        new Case("allPairs", (s, x) -> PairScores.allPairs(s, x[0], x[1], sequences(s))),
        new Case("allPairs itself", (s, x) -> PairScores.allPairs(s, x[0], x[0], sequences(s))),
        new Case("allLabels", (s, x) -> PairScores.allLabels(s, x[0], x[1])),
        new Case("crossEntropy", (s, x) -> Losses.crossEntropy(s, x[0], 2, Losses.SKIP, 0, 2)),
        new Case(
            "binaryCrossEntropy",
            (s, x) -> Losses.binaryCrossEntropy(s, x[0], s.scope().of(targets, 2, 3))));
  }

  private static Tensor attendRelative(Step step, Tensor[] x, float dropout) {
    RelativeTerms terms = new RelativeTerms(x[1], x[2], segments(step), x[3]);
    return SelfAttention.attend(step, x[0], sequences(step), 2, dropout, terms);
  }

  private static Offsets sequences(Step step) {
    return Offsets.of(step.scope(), 3, 1, 4);
  }
}
