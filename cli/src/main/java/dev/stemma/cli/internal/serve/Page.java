package dev.stemma.cli.internal.serve;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.cli.internal.Choices;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TreeFault;
import dev.stemma.parser.Word;
import dev.stemma.parser.search.Match;
import dev.stemma.parser.search.SearchPattern;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The page's files, and the calls that it makes beside {@code /models}. */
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
          Asset.script("notices.js"),
          Asset.script("figure.js"),
          Asset.script("glossary.js"),
          new Asset("/icon.svg", "icon.svg", "image/svg+xml"));

  /** A browser is slow to lay out more. */
  private static final int MOST_WORDS = 5_000;

  /**
   * What {@code stemma parse --scores} writes. Trees that come with the text are shown as they are,
   * unless the form has {@code trees=anew}, and tags alone only if it has {@code trees=given}. The
   * answer's {@code trees} says which it was, and {@code had} what the text came with.
   */
  ObjectNode draw(Form form) {
    Pasted pasted = Pasted.of(form.data());
    if (Input.ofText(pasted.text(), "data").detectFormat() != InputFormat.CONLLU) {
      InputFormat format = Choices.parse(InputFormat.class, form.get("input", "auto"));
      return answer(parse(form, form.data(), format)).put("trees", "parsed");
    }
    List<Sentence> given;
    try {
      given = read(pasted.text());
    } catch (InvalidInputException e) {
      throw new InvalidInputException(pasted.renumbered(String.valueOf(e.getMessage())), e);
    }
    List<Word> words = given.stream().flatMap(sentence -> sentence.words().stream()).toList();
    boolean hasTrees = words.stream().anyMatch(Page::hasArc);
    boolean hasAny = hasTrees || words.stream().anyMatch(Page::hasTag);
    boolean keeps = hasAny && form.get("trees", hasTrees ? "given" : "anew").equals("given");
    ObjectNode json =
        answer(keeps ? given : parse(form, pasted.text(), InputFormat.CONLLU))
            .put("trees", keeps ? "given" : hasAny ? "replaced" : "parsed")
            .put("had", hasTrees ? "trees" : "tags");
    pasted.leftOut().forEach(json.putArray("leftOut")::add);
    if (keeps) {
      addFaults(given, pasted.wordLines(), json.putArray("faults"));
    }
    return json;
  }

  /** The sentences with their matches marked, and how many each has. */
  static ObjectNode search(Form form) {
    String written = form.get("pattern", "");
    SearchPattern pattern =
        form.get("enhanced") == null
            ? SearchPattern.compile(written)
            : SearchPattern.compileEnhanced(written);
    List<Sentence> marked = new ArrayList<>();
    ArrayNode counts = JsonNodeFactory.instance.arrayNode();
    for (Sentence sentence : read(form.data())) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      List<Match> matches = pattern.find(sentence);
      marked.add(Match.mark(sentence, matches));
      counts.add(matches.size());
    }
    return answer(marked).set("matches", counts);
  }

  private static List<Sentence> read(String conllu) {
    List<Sentence> read = new ArrayList<>();
    try (Stream<Sentence> sentences =
        Input.ofText(conllu, "data").withFormat(InputFormat.CONLLU).sentences()) {
      sentences.forEach(withinLimit(read));
    }
    return read;
  }

  private static void addFaults(List<Sentence> sentences, List<Integer> lines, ArrayNode faults) {
    int wordsBefore = 0;
    for (int place = 0; place < sentences.size(); place++) {
      Optional<TreeFault> fault = TreeFault.of(sentences.get(place));
      if (fault.isPresent()) {
        int word = wordsBefore + fault.get().word() - 1;
        faults
            .addObject()
            .put("sentence", place)
            .put("line", word < lines.size() ? lines.get(word) : null)
            .put("problem", fault.get().problem());
      }
      wordsBefore += sentences.get(place).words().size();
    }
  }

  private List<Sentence> parse(Form form, String data, InputFormat format) {
    ServedModel model = ServedModel.choose(models, form.get("model", ""));
    boolean isSplit = format == InputFormat.CONLLU || format == InputFormat.TOKENS;
    if (!isSplit && !model.parser().tasks().contains(Task.SEGMENT)) {
      throw new Refusal(
          "This model cannot split text into words. Put spaces between them, and choose “a sentence a line, in words”.");
    }
    Source source = Source.of(data, format, false, model);
    var job = new Jobs.Job(model, EnumSet.allOf(Task.class), true, source);
    List<Sentence> sentences = new ArrayList<>();
    jobs.parse(job, withinLimit(sentences));
    return sentences;
  }

  private static boolean hasArc(Word word) {
    return word.head() != Word.NO_HEAD || word.dependencies().contains(":");
  }

  private static boolean hasTag(Word word) {
    return !Stream.of(word.lemma(), word.upos(), word.xpos(), word.features())
        .allMatch("_"::equals);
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

  private static ObjectNode answer(List<Sentence> sentences) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("conllu", OutputFormat.CONLLU.format(sentences))
        .put("json", OutputFormat.JSON.format(sentences))
        .put("svg", OutputFormat.SVG.format(sentences));
  }
}
