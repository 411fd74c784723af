package dev.stemma.parser.internal.model;

import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.tags.Tags;
import dev.stemma.parser.internal.ud.Choice;
import dev.stemma.parser.internal.ud.Draft;
import dev.stemma.parser.internal.ud.Repair;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a batch's drafts keep the rules, and fetches whole rows of scores only for their faults.
 */
record BatchRepair(BatchParse batch, TreeHead.Scored tree) {
  void run() {
    if (batch.rules.isEmpty()) {
      return;
    }
    BatchParse.TagChoices tags = batch.tagChoices;
    repair(tags);
    // A label was chosen for the arc that its word had before.
    if (tree.moveTo(batch.headRows())) {
      batch.revise(tree::bestArc);
      if (tags != null) {
        batch.revise((node, row, _) -> new Draft.Node(node.head(), node.label(), tags.best(row)));
      }
      repair(tags);
      tree.moveTo(batch.headRows());
    }
  }

  private void repair(BatchParse.@Nullable TagChoices tags) {
    boolean projective = batch.algorithm == TreeAlgorithm.EISNER;
    List<Repair> repairs =
        batch
            .sentences()
            .mapToObj(
                s ->
                    new Repair(
                        batch.drafts.get(s),
                        batch.rules,
                        new Alternatives(batch.rows.start(s), tree, tags),
                        projective))
            .toList();
    List<int[]> suspects =
        batch
            .sentences()
            .mapToObj(
                s ->
                    repairs
                        .get(s)
                        .suspects()
                        .distinct()
                        .map(w -> batch.rows.start(s) + w)
                        .toArray())
            .toList();
    int[] all = suspects.stream().flatMapToInt(IntStream::of).toArray();
    tree.fetch(all);
    if (tags != null) {
      tags.fetch(all);
    }
    batch.sentences().filter(s -> suspects.get(s).length > 0).forEach(s -> repairs.get(s).run());
  }

  private record Alternatives(
      int root, TreeHead.Scored tree, BatchParse.@Nullable TagChoices tagger)
      implements Repair.Alternatives {
    @Override
    public double arcScore(int word, int head) {
      return tree.arcScore(root + word, head);
    }

    @Override
    public List<Choice<String>> labels(int word) {
      return tree.labels(root + word, root);
    }

    @Override
    public List<Choice<Tags>> tags(int word) {
      return tagger == null
          ? List.of(new Choice<>(Tags.NONE, 0))
          : tagger.alternatives(root + word);
    }
  }
}
