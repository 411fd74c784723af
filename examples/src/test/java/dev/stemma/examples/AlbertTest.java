package dev.stemma.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.train.Training;
import dev.stemma.transformer.Architecture;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.Network;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.TextClassifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An architecture from outside the library, against {@code encoder_fixtures.py albert}. */
class AlbertTest {
  private static final String TINY = "src/test/resources/albert";

  @AutoClose private final Device device = Device.open();
  @TempDir Path folder;

  @BeforeAll
  static void register() {
    Architecture.register(new Albert());
  }

  @Test
  void givesTheStatesAndGradientsOfTransformers() {
    try (Encoder encoder = Encoder.load(device, TINY, EncoderOptions.defaults());
        Step step = Step.training(device, 1, 0)) {
      var pair = encoder.tokenizer().encodePair("a b c", "d e", 19);
      Var hidden = Var.of(step, encoder.encode(step, List.of(pair)));
      assertExpected("hidden", hidden.toArray());
      hidden.narrow(1, 0, 1).sum().backward();
      assertThat(encoder.parameters().gradientsByName())
          .hasSize(23)
          .allSatisfy((name, gradient) -> assertExpected("gradient." + name, gradient.toArray()));
    }
  }

  @Test
  void classifiesAsTransformersAlsoAfterSaving() {
    try (var model = TextClassifier.load(device, TINY)) {
      assertExpected("sequence", model.logits("a [MASK] c"));
      model.save(folder);
    }
    try (var saved = TextClassifier.load(device, folder.toString());
        NamedTensors weights = Checkpoint.open(folder).weights()) {
      assertExpected("sequence", saved.logits("a [MASK] c"));
      assertThat(weights.names()).contains("albert.pooler.weight", "classifier.weight");
    }
  }

  @ParameterizedTest
  @CsvSource({"TOKEN, 2", "MASKED_WORD, 29", "ANSWER, 2"})
  void itsOtherHeadsGiveTheLogitsOfTransformers(TaskHead.Kind kind, int outputs) {
    Checkpoint checkpoint = Checkpoint.open(TINY);
    Network network = new Albert().build(checkpoint.config());
    TaskHead head = network.head(kind, outputs);
    try (Parameters parameters = new Parameters(device);
        NamedTensors weights = checkpoint.weights();
        Step step = Step.inference(device)) {
      parameters.names().under("albert").add(network);
      parameters.names().add(head);
      parameters.load(weights, _ -> true);
      int[] ids = checkpoint.tokenizer().encode("a [MASK] c");
      var input = new EncoderInput(step, ids, Offsets.of(step.scope(), 5), new int[5], false);
      Var states = network.embed(input).through(network.blocks(input), Network.Block::forward);
      Var logits = head.forward(states);
      assertExpected(
          kind.name().toLowerCase(Locale.ROOT),
          (kind == TaskHead.Kind.ANSWER ? logits.transpose(0, 1) : logits).toArray());
    }
  }

  @Test
  void fillsAMaskAlikeAfterSaving() {
    try (var model = MaskedLanguageModel.load(device, TINY)) {
      model.save(folder);
      try (var saved = MaskedLanguageModel.load(device, folder.toString())) {
        assertThat(saved.fill("a [MASK] c")).isNotEmpty().isEqualTo(model.fill("a [MASK] c"));
      }
    }
  }

  @Test
  void aParserTrainsOnItAndLoadsAgain() throws IOException {
    String tree = "1\ta\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n";
    String sentence = tree + "3\tc\t_\t_\t_\t_\t2\tobj\t_\t_\n\n";
    Path data = Files.writeString(folder.resolve("trees.conllu"), sentence.repeat(8));
    Path model = folder.resolve("parser");
    Training.fromEncoder(TINY)
        .data(data)
        .layers(2)
        .epochs(40)
        .rates(0.01, 0.01)
        .tasks(Task.TREE)
        .build()
        .run(model);

    try (Parser parser = Parser.load(model)) {
      assertThat(parser.parse(Sentence.of(List.of("a", "b", "c"))).words())
          .map(Word::relation)
          .containsExactly("nsubj", "root", "obj");
    }
    assertThat(Checkpoint.open(model).config().size("num_hidden_layers", 12)).isEqualTo(2);
  }

  private void assertExpected(String name, float[] actual) {
    try (NamedTensors expected = Safetensors.open(Path.of(TINY, "expected.safetensors"));
        Scope scope = device.scope()) {
      Tensor values = scope.empty(expected.shape(name));
      expected.read(name, values);
      assertThat(actual).as(name).containsExactly(values.toArray(), within(1e-4f));
    }
  }
}
