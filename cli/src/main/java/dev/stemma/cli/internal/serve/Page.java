package dev.stemma.cli.internal.serve;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.cli.internal.Choices;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** The page's files, and the one call that it makes beside {@code /models}. */
record Page(List<ServedModel> models, Batcher batcher) {
  /** A file and its path on the server. */
  record Asset(String path, String name, String type) {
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
          new Asset("/page.js", "page.js", "text/javascript;charset=utf-8"),
          new Asset("/icon.svg", "icon.svg", "image/svg+xml"));

  /** A browser is slow to lay out more. */
  private static final int MOST_WORDS = 5_000;

  /** What {@code stemma parse --scores} writes, as CoNLL-U and as SVG. */
  ObjectNode draw(Form form) {
    ServedModel model = ServedModel.choose(models, form.get("model", ""));
    InputFormat format = Choices.parse(InputFormat.class, form.get("input", "auto"));
    Source source = Source.of(form.data(), format, false, model);
    var job = new Batcher.Job(model, EnumSet.allOf(Task.class), true, source, form.data().length());
    List<Sentence> sentences = new ArrayList<>();
    AtomicInteger words = new AtomicInteger();
    batcher.parse(
        job,
        sentence -> {
          if (words.addAndGet(sentence.words().size()) > MOST_WORDS) {
            throw new Refusal(
                "The page draws 5,000 words at most. Shorten the text, or use stemma parse.");
          }
          sentences.add(sentence);
        });
    return JsonNodeFactory.instance
        .objectNode()
        .put("conllu", OutputFormat.CONLLU.format(sentences))
        .put("svg", OutputFormat.SVG.format(sentences));
  }
}
