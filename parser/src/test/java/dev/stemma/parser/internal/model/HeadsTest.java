package dev.stemma.parser.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.parser.Conllu;
import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.FullModels;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TinyModels;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.graph.Edge;
import dev.stemma.parser.internal.graph.EmptyNodes;
import dev.stemma.parser.internal.graph.Graph;
import dev.stemma.parser.internal.graph.TreeMerge;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderPass;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadsTest {
  private static final Set<Task> ALL = Set.of(Task.TREE, Task.TAGS, Task.GRAPH);

  private final Device device = Device.open(DeviceOptions.defaults().withName("cpu"));
  private final RandomGenerator random = new SplittableRandom(2);
  private final List<Sentence> input =
      IntStream.of(1, 2, 9, 40, 5, 17).mapToObj(n -> TinyModels.randomSentence(random, n)).toList();

  @AfterEach
  void close() {
    device.close();
  }

  @ParameterizedTest
  @CsvSource({
    "BIAFFINE,MEAN,true",
    "BILINEAR,FIRST,true",
    "ATTENTIVE,MIX,true",
    "BIAFFINE,MEAN,false"
  })
  void theRootReachesEveryNodeAndHasOneEdge(Decoder decoder, Pooling pooling, boolean withTree) {
    ParserModel model =
        FullModels.model(device, decoder, pooling, withTree ? ALL : Set.of(Task.GRAPH, Task.TAGS));
    List<Sentence> parsed = parse(model, input);
    for (Sentence sentence : parsed) {
      List<Edge> edges = Graph.of(sentence).edges();
      assertThat(Graph.fault(sentence)).isEmpty();
      assertThat(TreeMerge.reachable(edges).cardinality())
          .isEqualTo(1 + sentence.words().size() + sentence.emptyNodes().size());
      assertThat(edges)
          .filteredOn(edge -> edge.head() == 0)
          .extracting(Edge::label)
          .containsExactly("root");
      assertThat(edges)
          .noneMatch(edge -> edge.head() == edge.dependent() || edge.label().matches(".*[\\[>].*"));
      assertThat(sentence.words()).allMatch(word -> withTree == (word.head() != Word.NO_HEAD));
    }
    assertThat(input.stream().map(sentence -> parse(model, List.of(sentence)).getFirst()))
        .containsExactlyElementsOf(parsed);
  }

  @Test
  void goldColumnsAreReplacedOrKeptAndNeverRead() {
    for (Set<Task> tasks : List.of(ALL, Set.of(Task.GRAPH))) {
      ParserModel model = FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, tasks);
      Sentence bare = input.get(3);
      List<Word> gold =
          bare.words().stream()
              .map(
                  w ->
                      new Word(
                          w.id(),
                          w.form(),
                          "gold",
                          "X",
                          "kept",
                          "Case=Gold",
                          0,
                          "old",
                          "0.1:old",
                          "K=V"))
              .toList();
      EmptyNode old = new EmptyNode(0, 1, "old", "_", "_", "_", "_", "0:root", "_");
      Sentence parsed =
          parse(model, List.of(new Sentence(List.of(), gold, List.of(), List.of(old)))).getFirst();
      Sentence expected = parse(model, List.of(bare)).getFirst();
      assertThat(Graph.of(parsed).edges()).isEqualTo(Graph.of(expected).edges());
      assertThat(parsed.emptyNodes()).isEqualTo(expected.emptyNodes());
      assertThat(parsed.words())
          .allMatch(
              w ->
                  w.xpos().equals("kept")
                      && w.misc().equals("K=V")
                      && w.lemma().equals("gold") != tasks.contains(Task.TAGS));
    }
  }

  @Test
  void aSecondModelsGraphJoinsTheFirstOnesTree() {
    ParserModel trees =
        FullModels.model(device, Decoder.BILINEAR, Pooling.FIRST, Set.of(Task.TREE));
    ParserModel graphs =
        FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, Set.of(Task.GRAPH, Task.TAGS));
    graphs.heads().valuesByName().get("graph.bias").set(-1e6f);
    List<Sentence> merged =
        ParsingPipeline.parseAll(new Annotator(null, trees, graphs), Decoding.DEFAULT, input);
    List<Sentence> alone = parse(trees, input);
    for (int s = 0; s < input.size(); s++) {
      List<Integer> heads = alone.get(s).words().stream().map(Word::head).toList();
      assertThat(merged.get(s).words()).extracting(Word::head).isEqualTo(heads);
      assertThat(EmptyNodes.collapse(Graph.of(merged.get(s))).edges())
          .extracting(Edge::head)
          .isEqualTo(heads);
      assertThat(merged.get(s).words()).extracting(Word::upos).isSubsetOf(FullModels.TAGS.upos());
    }
  }

  /** With zero weights every softmax is even, and every edge has the logit -3. */
  @Test
  void eachLayerAddsItsLossOnlyWhereTheDataHasIt() {
    ParserModel model = FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, ALL);
    model.heads().initialize(1);
    double tree = 2 * (Math.log(3) + Math.log(3));
    double tags = 2 * Math.log(2) + 2 * Math.log(2) + Math.log(2) + Math.log(1);
    double edges = 2 * Math.log1p(Math.exp(3)) + 4 * Math.log1p(Math.exp(-3));
    assertThat(loss(model, "1 as _ _ _ _ 2 left _ _\n2 c _ _ _ _ 0 ROOT _ _"))
        .isCloseTo(tree, within(1e-4));
    assertThat(loss(model, "1 as a ADP _ _ _ _ _ _\n2 c c NOUN _ Case=Nom _ _ _ _"))
        .isCloseTo(0.5 * tags, within(1e-4));
    assertThat(loss(model, "1 as _ _ _ _ _ _ 2:case _\n2 c _ _ _ _ _ _ 0:root _"))
        .isCloseTo(0.9 * edges + 0.1 * 2 * Math.log(5), within(1e-4));
  }

  @Test
  void theHintAndTheMixHaveTheGradientsOfTheirLoss() {
    ParserModel model = FullModels.model(device, Decoder.ATTENTIVE, Pooling.MIX, ALL);
    List<Example> batch =
        Conllu.read("1 a a ADP _ _ 2 left 2:case _\n2 c c NOUN _ _ 0 ROOT 0:root _").stream()
            .map(model::prepare)
            .toList();
    try (Step step = Step.training(device, 1, 0)) {
      step.backward(model.loss(step, batch));
    }
    for (String name :
        List.of("tree.hint_weight", "graph.hint_weight", "graph.bias", "mix.scale", "mix.logits")) {
      Tensor cell = model.heads().valuesByName().get(name).region(0, 1);
      float value = cell.item();
      double[] losses = new double[2];
      for (int side = 0; side < 2; side++) {
        cell.set(value + (side == 0 ? 0.005f : -0.005f));
        try (Step step = Step.training(device, 1, 0)) {
          losses[side] = model.loss(step, batch).item();
        }
      }
      cell.set(value);
      double gradient = model.heads().gradientsByName().get(name).toArray()[0];
      assertThat(gradient)
          .as(name)
          .isNotZero()
          .isCloseTo((losses[0] - losses[1]) / 0.01, within(0.003 + 0.02 * Math.abs(gradient)));
    }
  }

  @Test
  void theHintIsTheMiddleLayersFirstHeadAtFirstPieces() {
    ParserModel model = FullModels.model(device, Decoder.ATTENTIVE, Pooling.MEAN, ALL);
    Example example = model.prepare(Sentence.of(List.of("a b", "c")));
    try (Step step = Step.inference(device)) {
      EncoderPass pass =
          model.encoder().begin(step, new int[][] {example.windows().getFirst().ids()});
      pass.advanceTo(model.encoder().layerCount() / 2);
      float[] identity = new float[25];
      IntStream.range(0, 5).forEach(i -> identity[6 * i] = 1);
      float[] p = pass.attend(0, step.scope().of(identity, 5, 5)).toArray();
      Words words =
          new WordEncoder(model.encoder(), model.settings()).encode(step, List.of(example), 99);
      assertThat(words.attention().toArray())
          .containsExactly(
              new float[] {p[0], p[1], p[3], p[5], p[6], p[8], p[15], p[16], p[18]}, within(1e-6f));
    }
  }

  private static List<Sentence> parse(ParserModel model, List<Sentence> sentences) {
    return ParsingPipeline.parseAll(model, Decoding.DEFAULT, sentences);
  }

  private double loss(ParserModel model, String rows) {
    try (Step step = Step.inference(device)) {
      return model.loss(step, List.of(model.prepare(Conllu.read(rows).getFirst()))).item();
    }
  }
}
