package dev.stemma.parser;

import dev.stemma.nn.Initializer;
import dev.stemma.nn.Parameters;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.GraphLabels;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.parser.internal.segment.Conventions;
import dev.stemma.parser.internal.segment.Features;
import dev.stemma.parser.internal.segment.Passage;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.SegmenterSettings;
import dev.stemma.parser.internal.segment.Shape;
import dev.stemma.parser.internal.segment.WordLists;
import dev.stemma.parser.internal.tags.Edit;
import dev.stemma.parser.internal.tags.LemmaRule;
import dev.stemma.parser.internal.tags.Tagsets;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.random.RandomGenerator;

/** Models of every task, with random weights. */
public final class FullModels {
  public static final Tagsets TAGS =
      new Tagsets(
          List.of("ADP", "NOUN"),
          List.of(),
          List.of("_", "Case=Nom"),
          List.of(LemmaRule.of("cats", "cat"), LemmaRule.of("b", "is"), LemmaRule.SAME),
          List.of());
  public static final List<String> EDGES =
      List.of("root", "case", "ref", "obl:[case]:[morph]", "conj>nsubj");

  private FullModels() {}

  public static ParserModel model(
      Device device, Decoder decoder, Pooling pooling, Set<Task> tasks) {
    var settings =
        new ModelSettings(
            decoder,
            pooling,
            7,
            5,
            0,
            TreeAlgorithm.MST,
            tasks.contains(Task.TREE) ? TinyModels.LABELS : null,
            tasks.contains(Task.TAGS) ? TAGS : null,
            tasks.contains(Task.GRAPH)
                ? new GraphLabels(new Labels(EDGES, List.of("root")), false)
                : null);
    ParserModel model = new ParserModel(device, TinyModels.encoder(device, "bert"), settings);
    randomize(model.heads(), 0.5);
    return model;
  }

  /** It cuts anywhere, and splits some tokens that end in "a" or "ob". */
  public static Segmenter segmenter(Device device, boolean spacesInTokens) {
    List<Integer> features =
        Features.of(new Passage("a ob. The ü 漢字, 12! éa", false)).all().distinct().boxed().toList();
    List<Edit> expansions =
        List.of(Edit.NONE, new Edit("", "", "a", "\ta"), new Edit("", "", "ob", "e\tle"));
    Segmenter segmenter =
        new Segmenter(
            device,
            new SegmenterSettings(
                features,
                expansions,
                spacesInTokens,
                new Conventions(
                    List.of(Shape.values()),
                    WordLists.NONE,
                    List.of(),
                    new TreeSet<>(),
                    new TreeSet<>(),
                    new TreeSet<>())));
    randomize(segmenter.parameters(), 0.2);
    // Otherwise the biases outweigh the text, and every boundary is the same.
    for (String norm : List.of("local_norm.weight", "wide_norm.weight")) {
      Tensor gain = segmenter.parameters().valuesByName().get(norm);
      gain.set(Initializer.normal(5).sample(gain.rows(), gain.columns(), new SplittableRandom(14)));
    }
    return segmenter;
  }

  private static void randomize(Parameters parameters, double deviation) {
    parameters.initialize(1);
    RandomGenerator random = new SplittableRandom(1);
    for (Tensor value : parameters.valuesByName().values()) {
      value.set(Initializer.normal(deviation).sample(value.rows(), value.columns(), random));
    }
  }
}
