package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Names;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The heads of a model, each present if it has that task. */
record Heads(@Nullable TreeHead tree, @Nullable TagHead tags, @Nullable GraphHead graph) {
  /** Four columns of tags would otherwise outweigh the tree. */
  private static final float TAG_WEIGHT = 0.5f;

  static Heads of(Names names, int hidden, ModelSettings settings, Lexicon lexicon) {
    Labels labels = settings.labels();
    Tagsets tags = settings.tags();
    GraphLabels graph = settings.graph();
    return new Heads(
        labels == null ? null : new TreeHead(names.under(TreeHead.NAME), hidden, settings, labels),
        tags == null
            ? null
            : new TagHead(names.under(TagHead.NAME), hidden, settings, tags, lexicon),
        graph == null ? null : new GraphHead(names.under(GraphHead.NAME), hidden, settings, graph));
  }

  /** Summed over words. A layer that a sentence lacks adds nothing. */
  Tensor loss(Step step, Words words, List<Sentence> gold) {
    List<Tensor> losses = new ArrayList<>();
    if (tree != null) {
      losses.add(tree.loss(step, words, gold));
    }
    if (tags != null) {
      losses.add(Elementwise.scale(step, tags.loss(step, words, gold), TAG_WEIGHT));
    }
    if (graph != null) {
      losses.add(graph.loss(step, words, gold));
    }
    return losses.stream().reduce((sum, loss) -> Elementwise.add(step, sum, loss)).orElseThrow();
  }
}
