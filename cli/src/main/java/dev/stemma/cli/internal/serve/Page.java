package dev.stemma.cli.internal.serve;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.cli.internal.Choices;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The page's files, and the one call that it makes beside {@code /models}. */
record Page(List<ServedModel> models, Jobs jobs) {
  /** A file and its path on the server. */
  record Asset(String path, String name, String type) {
    static Asset script(String name) {
      return new Asset("/" + name, name, "text/javascript;charset=utf-8");
    }

    byte[] read() {
      try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(name), name)) {
        return in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static final List<Asset> ASSETS =
      List.of(
          new Asset("/", "page.html", "text/html;charset=utf-8"),
          new Asset("/page.css", "page.css", "text/css;charset=utf-8"),
          Asset.script("page.js"),
          Asset.script("card.js"),
          Asset.script("dom.js"),
          Asset.script("figure.js"),
          Asset.script("glossary.js"),
          new Asset("/icon.svg", "icon.svg", "image/svg+xml"));

  /** A browser is slow to lay out more. */
  private static final int MOST_WORDS = 5_000;

  /**
   * What {@code stemma parse --scores} writes. Trees that come with the text are shown as they are,
   * unless the form has {@code trees=anew}. The answer's {@code trees} says which it was.
   */
  ObjectNode draw(Form form) {
    Input input = Input.ofText(form.data(), "data");
    boolean isConllu = input.detectFormat() == InputFormat.CONLLU;
    List<Sentence> given = new ArrayList<>();
    if (isConllu) {
      try (Stream<Sentence> sentences = input.sentences()) {
        sentences.forEach(withinLimit(given));
      }
    }
    boolean hasTrees = given.stream().flatMap(s -> s.words().stream()).anyMatch(Page::hasArc);
    if (hasTrees && !form.get("trees", "").equals("anew")) {
      return answer(given, "given");
    }
    InputFormat format = Choices.parse(InputFormat.class, form.get("input", "auto"));
    return answer(
        parse(form, isConllu ? InputFormat.CONLLU : format), hasTrees ? "replaced" : "parsed");
  }

  private List<Sentence> parse(Form form, InputFormat format) {
    ServedModel model = ServedModel.choose(models, form.get("model", ""));
    boolean isSplit = format == InputFormat.CONLLU || format == InputFormat.TOKENS;
    if (!isSplit && !model.parser().tasks().contains(Task.SEGMENT)) {
      throw new Refusal(
          "This model cannot split text into words. Put spaces between them, and choose “a sentence a line, in words”.");
    }
    Source source = Source.of(form.data(), format, false, model);
    var job = new Jobs.Job(model, EnumSet.allOf(Task.class), true, source);
    List<Sentence> sentences = new ArrayList<>();
    jobs.parse(job, withinLimit(sentences));
    return sentences;
  }

  private static boolean hasArc(Word word) {
    return word.head() != Word.NO_HEAD || word.dependencies().contains(":");
  }

  private static Consumer<Sentence> withinLimit(List<Sentence> sentences) {
    AtomicInteger words = new AtomicInteger();
    return sentence -> {
      if (words.addAndGet(sentence.words().size() + sentence.emptyNodes().size()) > MOST_WORDS) {
        throw new Refusal(
            "The page draws 5,000 words at most. Shorten the text, or use stemma parse or stemma show.");
      }
      sentences.add(sentence);
    };
  }

  private static ObjectNode answer(List<Sentence> sentences, String trees) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("trees", trees)
        .put("conllu", OutputFormat.CONLLU.format(sentences))
        .put("json", OutputFormat.JSON.format(sentences))
        .put("svg", OutputFormat.SVG.format(sentences));
  }
}
