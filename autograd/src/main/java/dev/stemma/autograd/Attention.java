package dev.stemma.autograd;

import dev.stemma.autograd.SelfAttention.RelativeTerms;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.AttentionInputs;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Dropout;
import dev.stemma.tensor.spi.Strided;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Scaled dot-product attention (Vaswani et al., 2017) over a packed batch: the queries of a
 * sequence see only the keys of the same sequence. Rows hold their heads side by side. Immutable.
 *
 * {@snippet :
 * Tensor y = Attention.over(sequences, 12).causal().attend(step, q, k, v);
 * }
 */
public final class Attention {
  private final Offsets queries;
  private final int heads;
  private int keyHeads;
  private Offsets keys;
  private float scale = Float.NaN;
  private int before = Integer.MAX_VALUE;
  private int after = Integer.MAX_VALUE;
  private float dropout;
  private @Nullable Tensor bias;
  private @Nullable RelativeTerms relative;

  private Attention(Offsets sequences, int heads) {
    this.queries = sequences;
    this.keys = sequences;
    this.heads = heads;
    this.keyHeads = heads;
  }

  /** Of all to all within each sequence, scaled by 1 / √(the size of a head), with no dropout. */
  public static Attention over(Offsets sequences, int heads) {
    return new Attention(sequences, heads);
  }

  /**
   * Gives keys and values their own lengths, as in cross-attention or with a cache. For a window, a
   * sequence's last query then stands at its last key.
   */
  public Attention withKeys(Offsets lengths) {
    return changed(copy -> copy.keys = lengths);
  }

  /**
   * Gives keys and values fewer heads, each of which serves as many consecutive heads of the
   * queries (Ainslie et al., 2023). Pass q, k and v apart.
   */
  public Attention withKeyHeads(int count) {
    if (count < 1 || heads % count != 0) {
      throw new IllegalArgumentException(heads + " heads cannot share " + count + " of keys");
    }
    return changed(copy -> copy.keyHeads = count);
  }

  /** Multiplies the products of queries and keys by this. */
  public Attention withScale(float factor) {
    return changed(copy -> copy.scale = factor);
  }

  /** A query sees no later key. */
  public Attention causal() {
    return withWindow(before, 0);
  }

  /** A query sees the key where it stands, and at most so many before and after that. */
  public Attention withWindow(int keysBefore, int keysAfter) {
    return changed(
        copy -> {
          copy.before = keysBefore;
          copy.after = Math.min(after, keysAfter);
        });
  }

  /**
   * Adds to the scaled scores. Minus infinity masks a key, but each query must keep one.
   *
   * @param scores [all queries, heads, the longest length of keys]
   */
  public Attention withBias(Tensor scores) {
    return changed(copy -> copy.bias = scores);
  }

  /** Adds relative positions and segments. They go with no bias and no other lengths of keys. */
  public Attention withRelative(RelativeTerms terms) {
    return changed(copy -> copy.relative = terms);
  }

  /** As {@link RelativeTerms}, from values, which on a GPU may stay in bf16. */
  public Attention withRelative(Var queries, Var keys, Tensor segments, Var segmentScores) {
    return withRelative(
        new RelativeTerms(queries.compact(), keys.compact(), segments, segmentScores.tensor()));
  }

  /** In training, drops this share of the weights. */
  public Attention withDropout(float rate) {
    return changed(copy -> copy.dropout = rate);
  }

  /** Attends with q [all queries, width], and k and v [all keys, width]. The result is as q. */
  public Var attend(Var q, Var k, Var v) {
    return q.with(attend(q.step(), q.compact(), q.compactBeside(k), q.compactBeside(v)));
  }

  /** Attends with q, k and v side by side in one value [n, 3 * width], with no copy of them. */
  public Var attend(Var qkv) {
    return qkv.with(attend(qkv.step(), qkv.step().held().take(qkv)));
  }

  /** One head's weights, as {@link #weights(Step, Tensor, Tensor, int)} gives them. */
  public Var weights(Var q, Var k, int head) {
    return q.with(weights(q.step(), q.tensor(), q.beside(k), head));
  }

  /** Attends with q [all queries, width], and k and v [all keys, width]. The result is as q. */
  public Tensor attend(Step step, Tensor q, Tensor k, Tensor v) {
    step.check("attention", q, k, v);
    if (keyHeads < heads) {
      return withKeyHeads(heads).attend(step, q, forEachHead(step, k, q), forEachHead(step, v, q));
    }
    check(step, q, k, q.columns()).sameShape(k, v);
    return staysNarrow(step, q.columns(), q, k, v)
        ? fused(step, q.columns(), null, q, k, v)
        : fused(step, q.columns(), null, step.widened(q), step.widened(k), step.widened(v));
  }

  /** Attends with q, k and v side by side in one tensor [n, 3 * width], with no copy of them. */
  public Tensor attend(Step step, Tensor qkv) {
    step.check("attention", qkv);
    return attend(step, Biased.of(qkv));
  }

  private Tensor attend(Step step, Biased qkv) {
    Tensor x = qkv.values();
    int width = x.columns() / 3;
    check(step, x, x, width).require(x.columns() % 3 == 0, "cannot cut %s into q, k and v", x);
    return staysNarrow(step, width, x)
        ? fused(step, width, qkv.bias(), x)
        : fused(step, width, null, qkv.sum(step, ElementType.F32));
  }

  /** x in the type of an operand. A part of a tensor may need a copy that is aligned. */
  private static Tensor beside(Step step, Tensor operand, Tensor x) {
    return Shapes.cast(step, step.staysNarrow(x) ? x : step.widened(x), operand.type());
  }

  private boolean staysNarrow(Step step, int width, Tensor... operands) {
    return width / heads % 4 == 0
        && step.narrows(width)
        && Stream.of(operands).allMatch(step::staysNarrow);
  }

  /**
   * The weights of one head, before dropout: [all queries, the longest length of keys], with zero
   * for a key that is not there or not seen.
   */
  public Tensor weights(Step step, Tensor q, Tensor k, int head) {
    step.check("attention", q, k);
    if (keyHeads < heads) {
      return withKeyHeads(heads).weights(step, q, forEachHead(step, k, q), head);
    }
    check(step, q, k, q.columns()).index(head, heads, q);
    int size = q.columns() / heads;
    Tensor products = products(step, ofHead(step, q, head, size), ofHead(step, k, head, size));
    if (relative != null) {
      products = Elementwise.add(step, products, relativeScores(step, relative, head, size));
    }
    Tensor scores = Elementwise.scale(step, products, scale(size));
    if (bias != null) {
      scores = Elementwise.add(step, scores, ofHead(step, bias, head, keys.longest()));
    }
    if (Math.min(before, after) < queries.longest() + keys.longest()) {
      int[] seen = forPairs((s, i, j) -> sees(s, i, j) ? 0 : Indexing.NOTHING);
      Tensor mask = Indexing.take(step, step.scope().filled(1, 1), seen, scores.shape());
      scores =
          Elementwise.where(step, mask, scores, step.scope().filled(Float.NEGATIVE_INFINITY, 1));
    }
    return Reductions.softmax(step, scores);
  }

  /**
   * The operands are q, k and v, or the one tensor that holds them.
   *
   * @param qkvBias what is still to be added to that tensor
   */
  private Tensor fused(Step step, int width, @Nullable Tensor qkvBias, Tensor... operands) {
    Tensor bias = this.bias == null ? null : step.widened(this.bias);
    Strided[] x = columns(operands, width);
    int reach = queries.longest() + keys.longest();
    var terms =
        relative == null
            ? null
            : new AttentionInputs.Relative(
                beside(step, operands[0], relative.queries()),
                beside(step, operands[0], relative.keys()),
                relative.segments(),
                step.widened(relative.segmentScores()));
    Dropout mask = step.over(queries).nextDropout(step.check("attention"), operands[0], dropout);
    var inputs =
        new AttentionInputs(
            x[0],
            x[1],
            x[2],
            heads,
            width / heads,
            queries,
            keys,
            scale(width / heads),
            Math.min(before, reach),
            Math.min(after, reach),
            bias,
            terms,
            mask);
    Tensor y = step.scope().allocate(operands[0].type(), queries.total(), width);
    Tensor logSums = step.empty(queries.total(), heads);
    step.backend().attention(inputs, qkvBias, y, logSums);

    List<Tensor> all = new ArrayList<>(List.of(operands));
    if (terms != null) {
      all.addAll(List.of(terms.queries(), terms.keys(), terms.segmentScores()));
    }
    boolean learnsBias = bias != null && step.tape().tracks(bias);
    if (learnsBias) {
      all.add(bias);
    }
    Consumer<Tensor> backward =
        dY -> {
          int n = operands.length;
          Tensor[] d = new Tensor[all.size()];
          Arrays.setAll(
              d, i -> i < n + 1 ? step.emptyLike(all.get(i)) : step.empty(all.get(i).shape()));
          Strided[] dX = columns(Arrays.copyOf(d, n), width);
          var dTerms =
              terms == null
                  ? null
                  : new AttentionInputs.RelativeGradients(d[n], d[n + 1], d[n + 2]);
          var to =
              new AttentionInputs.Gradients(dX[0], dX[1], dX[2], learnsBias ? d[n] : null, dTerms);
          step.backend()
              .attentionBackward(inputs, qkvBias, y, logSums, Shapes.cast(step, dY, y.type()), to);
          if (qkvBias != null && step.tape().tracks(qkvBias)) {
            step.backend().addColumnSums(d[0], step.tape().gradient(qkvBias));
          }
          IntStream.range(0, d.length).forEach(i -> step.tape().accumulate(all.get(i), d[i]));
        };
    @Nullable Tensor[] sources = all.toArray(new Tensor[all.size() + 1]);
    sources[all.size()] = qkvBias;
    return step.tape().record(y, backward, sources);
  }

  private static Strided[] columns(Tensor[] operands, int width) {
    Strided[] x = new Strided[3];
    Arrays.setAll(
        x,
        i ->
            operands.length == 1
                ? Strided.columnsOf(operands[0], i * width)
                : Strided.columnsOf(operands[i], 0));
    return x;
  }

  private Check check(Step step, Tensor q, Tensor k, int width) {
    Check check = step.check("attention", bias).packed(q, queries).packed(k, keys);
    check
        .require(keyHeads == heads, "takes q, k and v apart if keys have fewer heads")
        .require(
            q.columns() == k.columns(),
            "cannot compare queries %s with keys %s. Fewer heads of keys need `withKeyHeads`",
            q,
            k)
        .require(
            heads > 0 && width > 0 && width % heads == 0, "cannot cut %s into %s heads", q, heads)
        .require(
            keys.count() == queries.count(),
            "has %s sequences of queries and %s of keys",
            queries.count(),
            keys.count())
        .require(Float.isNaN(scale) || scale > 0, "takes a scale above zero, not %s", scale)
        .require(
            Math.min(before, after) >= 0,
            "takes no window of %s before and %s after",
            before,
            after)
        .matrix(bias, queries.total() * heads, keys.longest(), q);
    for (int s = 0; s < queries.count() && !keys.equals(queries); s++) {
      check.require(
          sees(s, 0, Math.max(0, keys.length(s) - queries.length(s))),
          "leaves the first of %s queries none of its %s keys",
          queries.length(s),
          keys.length(s));
    }
    if (relative != null) {
      int reach = Math.max(relative.keys().rows() / 2, queries.longest() - 1);
      check
          .require(
              bias == null && keys.equals(queries),
              "takes relative terms with no bias or other keys")
          .floats(relative.queries(), relative.keys(), relative.segmentScores())
          .typed(relative.segments(), ElementType.I32)
          .matrix(relative.queries(), q.rows(), width, q)
          .matrix(relative.keys(), 2 * reach + 1, width, q)
          .matrix(relative.segmentScores(), q.rows(), heads, q)
          .require(
              relative.segments().size() == q.rows(),
              "needs a segment for each row of %s, not %s",
              q,
              relative.segments());
    }
    return check;
  }

  /** Keys or values with each head repeated for the queries that share it. */
  private Tensor forEachHead(Step step, Tensor x, Tensor q) {
    int size = q.columns() / heads;
    step.check("attention").matrix(x, x.rows(), keyHeads * size, q);
    Var shared = Var.of(step, x).reshape(-1, 1, size);
    return shared.expand(-1, heads / keyHeads, size).reshape(x.rows(), -1).tensor();
  }

  private float scale(int size) {
    return Float.isNaN(scale) ? (float) (1 / Math.sqrt(size)) : scale;
  }

  private boolean sees(int sequence, int query, int key) {
    int distance = key - (query + keys.length(sequence) - queries.length(sequence));
    return distance >= -before && distance <= after;
  }

  private Tensor ofHead(Step step, Tensor x, int head, int size) {
    Tensor rows = Shapes.reshape(step, x, (int) (x.size() / heads / size), heads * size);
    return Shapes.slice(step, rows, head * size, size);
  }

  /** [all queries, longest], and so low past a sequence's keys that softmax gives zero. */
  private Tensor products(Step step, Tensor q, Tensor k) {
    if (keys.equals(queries)) {
      return PairScores.allPairs(step, q, k, queries);
    }
    List<Tensor> blocks = new ArrayList<>();
    for (int s = 0; s < queries.count(); s++) {
      Tensor block =
          Products.linear(
              step,
              Shapes.slice(step, q, 0, queries.start(s), queries.length(s)),
              Shapes.slice(step, k, 0, keys.start(s), keys.length(s)),
              null,
              Activation.NONE);
      int absent = keys.longest() - keys.length(s);
      blocks.add(
          absent == 0
              ? block
              : Shapes.concatenate(
                  step, block, step.scope().filled(Backend.MASKED, block.rows(), absent)));
    }
    return Shapes.concatenate(step, blocks, 0);
  }

  private Tensor relativeScores(Step step, RelativeTerms terms, int head, int size) {
    Tensor byDistance =
        Products.linear(
            step,
            ofHead(step, terms.queries(), head, size),
            ofHead(step, terms.keys(), head, size),
            null,
            Activation.NONE);
    int distances = byDistance.columns();
    int[] segments = terms.segments().toIntArray();
    int[] atDistance =
        forPairs((s, i, j) -> (queries.start(s) + i) * distances + distances / 2 + j - i);
    int[] acrossSegments =
        forPairs(
            (s, i, j) ->
                segments[queries.start(s) + i] == segments[queries.start(s) + j]
                    ? Indexing.NOTHING
                    : (queries.start(s) + i) * heads + head);
    int[] shape = {queries.total(), keys.longest()};
    return Elementwise.add(
        step,
        Indexing.take(step, byDistance, atDistance, shape),
        Indexing.take(step, terms.segmentScores(), acrossSegments, shape));
  }

  private interface PairOffset {
    int of(int sequence, int query, int key);
  }

  /** Offsets [all queries, longest], for {@link Indexing#take}. */
  private int[] forPairs(PairOffset offset) {
    int[] offsets = new int[Math.multiplyExact(queries.total(), keys.longest())];
    for (int s = 0, at = 0; s < queries.count(); s++) {
      for (int i = 0; i < queries.length(s); i++) {
        for (int j = 0; j < keys.longest(); j++) {
          offsets[at++] = j < keys.length(s) ? offset.of(s, i, j) : Indexing.NOTHING;
        }
      }
    }
    return offsets;
  }

  private Attention changed(Consumer<Attention> change) {
    Attention copy = new Attention(queries, heads);
    copy.keys = keys;
    copy.keyHeads = keyHeads;
    copy.scale = scale;
    copy.before = before;
    copy.after = after;
    copy.dropout = dropout;
    copy.bias = bias;
    copy.relative = relative;
    change.accept(copy);
    return copy;
  }
}
