package dev.stemma.bench.suites;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Dropout;
import java.util.ArrayList;
import java.util.List;

/** The operations on pairs within a sentence: attention and the biaffine products. */
public record PairCases(CaseShapes shapes) {
  private enum Pass {
    FORWARD("", 1),
    BACKWARD("Backward", 2),
    BOTH(" forward and backward", 3);

    final String suffix;

    /** In forward passes. What a kernel computes twice to save memory counts once. */
    final int cost;

    Pass(String suffix, int cost) {
      this.suffix = suffix;
      this.cost = cost;
    }

    /** Counts this pass's arithmetic, and leaves what a backward pass needs. */
    Runnable of(Fixture f, double forwardFlops, Runnable forward, Runnable backward) {
      f.countFlops(cost * forwardFlops);
      forward.run();
      return switch (this) {
        case FORWARD -> forward;
        case BACKWARD -> backward;
        case BOTH ->
            () -> {
              forward.run();
              backward.run();
            };
      };
    }
  }

  List<Case> eachPass() {
    List<Pass> passes = List.of(Pass.FORWARD, Pass.BACKWARD);
    List<Case> cases = new ArrayList<>();
    passes.forEach(pass -> cases.add(attention(pass, false)));
    passes.forEach(pass -> cases.add(attention(pass, true)));
    passes.forEach(pass -> cases.add(inLayer("attention in a layer", pass, true)));
    passes.forEach(pass -> cases.add(arcs(pass)));
    passes.forEach(pass -> cases.add(labels(pass)));
    return cases;
  }

  /** Attention, arcs and labels, each forward with backward, as PyTorch's are timed. */
  public List<Case> bothPasses() {
    return List.of(inLayer("attention", Pass.BOTH, false), arcs(Pass.BOTH), labels(Pass.BOTH));
  }

  private Case attention(Pass pass, boolean relative) {
    return Case.arithmetic(
        "attention" + pass.suffix + (relative ? " with XLNet's terms" : ""),
        f -> {
          int n = shapes.pieceCount();
          Offsets sentences = CaseShapes.offsets(f.scope, shapes.pieces());
          AttentionInputs.Relative terms = relative ? relativeTerms(f, sentences) : null;
          AttentionInputs.RelativeGradients dTerms = terms == null ? null : gradientsOf(f, terms);
          Tensor qkv = f.input(n, 3 * shapes.hidden());
          var inputs =
              AttentionInputs.ofQkv(qkv, sentences, shapes.heads(), new Dropout(0.1f, 1), terms);
          Tensor y = f.output(n, shapes.hidden());
          Tensor logSums = f.output(n, shapes.heads());
          Tensor dY = f.input(y.shape());
          Tensor dQkv = f.output(qkv.shape());
          return pass.of(
              f,
              (relative ? 6 : 4) * CaseShapes.pairs(shapes.pieces()) * shapes.hidden(),
              () -> f.device.attention(inputs, null, y, logSums),
              () ->
                  f.device.attentionBackward(
                      inputs, null, y, logSums, dY, AttentionInputs.Gradients.ofQkv(dQkv, dTerms)));
        });
  }

  /** On the type that an encoder's layer gives it. */
  private Case inLayer(String name, Pass pass, boolean biased) {
    return Case.arithmetic(
        name + pass.suffix,
        f -> {
          int n = shapes.pieceCount();
          Tensor qkv = f.activations(n, 3 * shapes.hidden());
          Tensor bias = biased && qkv.type() == ElementType.BF16 ? f.input(qkv.columns()) : null;
          var inputs =
              AttentionInputs.ofQkv(
                  qkv,
                  CaseShapes.offsets(f.scope, shapes.pieces()),
                  shapes.heads(),
                  new Dropout(0.1f, 1),
                  null);
          Tensor y = f.activations(n, shapes.hidden());
          Tensor logSums = f.output(n, shapes.heads());
          Tensor dY = f.activations(y.shape());
          var to = AttentionInputs.Gradients.ofQkv(f.activations(qkv.shape()), null);
          return pass.of(
              f,
              4 * CaseShapes.pairs(shapes.pieces()) * shapes.hidden(),
              () -> f.device.attention(inputs, bias, y, logSums),
              () -> f.device.attentionBackward(inputs, bias, y, logSums, dY, to));
        });
  }

  private AttentionInputs.Relative relativeTerms(Fixture f, Offsets sentences) {
    int n = sentences.total();
    int[] segments = new int[n];
    for (int i = 0; i < sentences.count(); i++) {
      segments[sentences.start(i) + sentences.length(i) - 1] = 2; // The classification piece.
    }
    return new AttentionInputs.Relative(
        f.input(n, shapes.hidden()),
        f.input(2 * sentences.longest() - 1, shapes.hidden()),
        f.scope.ofInts(segments),
        f.input(n, shapes.heads()));
  }

  private static AttentionInputs.RelativeGradients gradientsOf(
      Fixture f, AttentionInputs.Relative terms) {
    return new AttentionInputs.RelativeGradients(
        f.output(terms.queries().shape()),
        f.output(terms.keys().shape()),
        f.output(terms.segmentScores().shape()));
  }

  private Case arcs(Pass pass) {
    return Case.arithmetic(
        "pairwiseDots" + pass.suffix,
        f -> {
          Offsets sentences = CaseShapes.offsets(f.scope, shapes.words());
          Tensor left = f.input(shapes.wordCount(), shapes.arcSize());
          Tensor right = f.input(left.shape());
          Tensor scores = f.output(left.rows(), sentences.longest());
          Tensor dScores = f.input(scores.shape());
          Tensor dLeft = f.output(left.shape());
          Tensor dRight = f.output(left.shape());
          return pass.of(
              f,
              2 * CaseShapes.pairs(shapes.words()) * shapes.arcSize(),
              () -> f.device.pairwiseDots(left, right, sentences, scores),
              () -> f.device.pairwiseDotsBackward(left, right, sentences, dScores, dLeft, dRight));
        });
  }

  private Case labels(Pass pass) {
    return Case.arithmetic(
        "groupedDots" + pass.suffix,
        f -> {
          Tensor left = f.input(shapes.wordCount(), shapes.labels() * shapes.labelSize());
          Tensor right = f.input(left.rows(), shapes.labelSize());
          Tensor scores = f.output(left.rows(), shapes.labels());
          Tensor dScores = f.input(scores.shape());
          Tensor dLeft = f.output(left.shape());
          Tensor dRight = f.output(right.shape());
          return pass.of(
              f,
              2.0 * (double) left.size(),
              () -> f.device.groupedDots(left, right, scores),
              () -> f.device.groupedDotsBackward(left, right, dScores, dLeft, dRight));
        });
  }
}
