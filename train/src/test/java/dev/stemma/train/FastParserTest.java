package dev.stemma.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.SavedModel;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Safetensors;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FastParserTest {
  @TempDir static Path temp;
  private static Path data;
  private static Path full;
  private static Path small;
  private static SavedModel both;

  @BeforeAll
  static void train() {
    data = ToyText.treebank(temp.resolve("data"), 20, 1);
    full = temp.resolve("full");
    small = temp.resolve("small");
    Training.fromEncoder(Toy.ENCODER).data(data).maxSteps(4).build().run(full);
    Training.fromEncoder(full.toString())
        .data(data)
        .tasks(Task.TREE, Task.TAGS)
        .layers(1)
        .arcSize(8)
        .labelSize(4)
        .freezeEmbeddings()
        .maxSteps(4)
        .build()
        .run(small);
    both = SavedModel.at(full).quantize(temp.resolve("both"), List.of(), small);
  }

  @Test
  void eachParserOfTheFolderAnswersAsItDoesAlone() {
    assertThat(parses(both.fast()))
        .isEqualTo(parses(SavedModel.at(small).quantize(temp.resolve("small-alone"))))
        .isNotEqualTo(parses(both));
    assertThat(parses(both))
        .isEqualTo(parses(SavedModel.at(full).quantize(temp.resolve("full-alone"))));
  }

  @Test
  void theFastParserSharesTheEmbeddingsAndTheSegmenter() {
    try (var own = Safetensors.open(temp.resolve("both/fast-encoder.safetensors"));
        var heads = Safetensors.open(temp.resolve("both/fast-heads.safetensors"));
        Parser parser = Parser.load(both.fast())) {
      assertThat(own.names()).isNotEmpty().allMatch(name -> name.startsWith("encoder.layer.0."));
      assertThat(heads.shape("tree.arcs.weight")).containsExactly(8, 8);
      assertThat(parser.parse("a e k h")).isNotEmpty();
      assertThat(parser.tasks())
          .containsExactlyInAnyOrder(Task.TREE, Task.TAGS, Task.SEGMENT)
          .isEqualTo(both.fast().inspect().tasks());
    }
    assertThat(both.fast().inspect().checksum()).isNotEqualTo(both.inspect().checksum());
  }

  @Test
  void aModelWithoutOneSaysSo() {
    assertThatThrownBy(() -> Parser.load(SavedModel.at(full).fast()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(full + ": this model has no fast parser");
  }

  @Test
  void aDeeperModelIsRefusedBeforeAnythingIsWritten() {
    Path out = temp.resolve("upside-down");
    assertThatThrownBy(() -> SavedModel.at(small).quantize(out, List.of(), full))
        .hasMessageContaining("first layers");
    assertThat(out).doesNotExist();
  }

  @Test
  void trainingFurtherLeavesTheStaleFastParserBehind() {
    Path out = temp.resolve("further");
    Training.fromModel(temp.resolve("both")).data(data).maxSteps(1).build().run(out);
    assertThatThrownBy(() -> SavedModel.at(out).fast().inspect())
        .hasMessageContaining("no fast parser");
  }

  private static List<Sentence> parses(SavedModel model) {
    try (Parser parser = Parser.load(model)) {
      return parser
          .with(ParseOptions.defaults().withScores(true))
          .parseAll(Treebanks.read(List.of(data), null));
    }
  }
}
