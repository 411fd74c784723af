package dev.stemma.train.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.train.ProgressPrinter;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.loop.Destination.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;

class ModelCardTest extends TrainingFixture {
  @Test
  void theCardHasDataSettingsAndScoresAndNoPath() throws Exception {
    train = Files.move(train, temp.resolve("<b>|x.conllu"));
    train(job(), Mode.CREATE, SILENT);

    assertThat(out.resolve("README.md"))
        .content()
        .startsWith("---\nlibrary_name: stemma\n")
        .contains(
            "| Training files | \\<b\\>\\|x.conllu |",
            "| Sentences | 40 |",
            "| encoder | bert |",
            "| decoder | bilinear |",
            "(curves.svg)",
            String.format(Locale.ROOT, "| LAS | %.2f |", las(out)))
        .doesNotContain(temp.toString(), "base_model");
    var picture =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(out.resolve("curves.svg").toFile());
    assertThat(picture.getDocumentElement().getTextContent())
        .contains("Training loss", "Dev scores", "las");
    assertThat(out.resolve("curves.svg")).content().doesNotContain("NaN");
  }

  @Test
  void whatAUserWroteOrEditedIsNeverLost() throws IOException {
    Path readme = out.resolve("README.md");
    Path card = out.resolve("MODEL_CARD.md");
    trainFor(1);
    trainFor(2);
    assertThat(readme).content().contains("| max-steps | 2 |");
    assertThat(card).doesNotExist();

    String edited = Files.readString(readme).replace("A Stemma parser", "Our parser");
    Files.writeString(readme, edited);
    Files.writeString(out.resolve("curves.svg"), "mine");
    trainFor(1);
    assertThat(card).content().contains("| max-steps | 1 |", "(curves.new.svg)");

    Files.writeString(card, "A note.", StandardOpenOption.APPEND);
    trainFor(2);
    assertThat(readme).hasContent(edited);
    assertThat(card).content().endsWith("A note.");
    assertThat(out.resolve("curves.svg")).hasContent("mine");
  }

  @Test
  void onlyDataThatIsAllEnglishGetsTheEnglishEncoder() throws IOException {
    Path english = flat("en", "They sold the house and left .");
    Path dutch = flat("nl", "Het was te koop of te huur , is dat zo ?");
    List<String> notes = new ArrayList<>();
    for (List<Path> files : List.of(List.of(english), List.of(dutch), List.of(english, dutch))) {
      String chosen =
          EncoderChoice.choose(
              new GoldCorpus(files, null, Set.of()), new ProgressPrinter(notes::add));
      assertThat(chosen)
          .isEqualTo(files.contains(dutch) ? EncoderChoice.MULTILINGUAL : EncoderChoice.ENGLISH);
      assertThat(notes.getLast()).contains(chosen, "because");
    }
  }

  private void trainFor(double steps) {
    train(job(Decoder.BILINEAR, Map.of(Hyperparameter.MAX_STEPS, steps)), Mode.OVERWRITE, SILENT);
  }

  private Path flat(String name, String text) throws IOException {
    var words =
        Sentence.of(List.of(text.split(" "))).words().stream()
            .map(word -> word.id() == 1 ? word.withArc(0, "root") : word.withArc(1, "dep"))
            .toList();
    return Files.writeString(
        temp.resolve(name), new Sentence(List.of(), words, List.of(), List.of()).toConllu());
  }
}
