package dev.stemma.cli.internal.serve;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Task;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** The two methods of UDPipe's API. */
record Udpipe(List<ServedModel> models, Jobs jobs) {
  private static final String CREDIT =
      "\"acknowledgements\": [\"Parsed by Stemma, which answers UDPipe's REST API.\"]";

  ObjectNode listModels() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ObjectNode listed = json.putObject("models");
    for (ServedModel model : models) {
      model.stages().stream().map(Stage::parameter).forEach(listed.putArray(model.name())::add);
    }
    return json.put("default_model", models.getFirst().name());
  }

  /**
   * Writes the answer as it is parsed, but nothing before the whole request is known to be good.
   */
  void process(Form form, OutputStream answer) {
    ServedModel model = ServedModel.choose(models, form.get("model", ""));
    ResultFormat format = ResultFormat.of(form.get("output", "conllu"));
    Set<Task> tasks = EnumSet.noneOf(Task.class);
    for (Stage stage : List.of(Stage.TAGGER, Stage.PARSER)) {
      if (isOn(stage, form, model)) {
        tasks.addAll(stage.tasks());
      }
    }
    boolean scores = Form.options(form.get("parser", "")).contains("scores");
    boolean isRaw = isOn(Stage.TOKENIZER, form, model);
    if (!isRaw) {
      check(split(form, model));
    }
    Source source = isRaw ? rawText(form, format, model) : split(form, model);
    write(answer, "{\"model\": \"" + quoted(model.name()) + "\", " + CREDIT + ", \"result\": \"");
    AtomicBoolean isFirst = new AtomicBoolean(true);
    jobs.parse(
        new Jobs.Job(model, tasks, scores, source),
        sentence -> write(answer, quoted(format.format(sentence, isFirst.getAndSet(false)))));
    write(answer, "\"}\n");
  }

  private static boolean isOn(Stage stage, Form form, ServedModel model) {
    String options = form.get(stage.parameter());
    if (options == null || (stage != Stage.TOKENIZER && options.equals("none"))) {
      return false;
    }
    if (!model.stages().contains(stage)) {
      throw new Refusal(
          "The model '%s' has no %s. Leave that parameter out, or choose another model."
              .formatted(model.name(), stage.parameter()));
    }
    return true;
  }

  private static Source rawText(Form form, ResultFormat format, ServedModel model) {
    Set<String> options = Form.options(form.get("tokenizer", ""));
    boolean spaces = !options.contains("normalized_spaces");
    return new SpacedText(
        form.data(),
        options.contains("presegmented") ? InputFormat.LINES : InputFormat.TEXT,
        new SpacedText.Options(
            spaces, options.contains("ranges"), format == ResultFormat.PLAINTEXT),
        model);
  }

  /** Reads the input once for its faults, before the answer begins. Raw text can have none. */
  private static void check(Source trial) {
    while (trial.next() != null) {
      // Only an exception matters.
    }
  }

  private static Source split(Form form, ServedModel model) {
    String input = form.get("input", "conllu");
    return switch (input) {
      case "conllu", "conllu=v2" -> Source.of(form.data(), InputFormat.CONLLU, false, model);
      case "horizontal" -> SplitText.horizontal(form.data());
      case "vertical" -> SplitText.vertical(form.data());
      default ->
          throw Refusal.noChoice("input", input, List.of("conllu", "horizontal", "vertical"));
    };
  }

  private static String quoted(String text) {
    return new String(JsonStringEncoder.getInstance().quoteAsString(text));
  }

  private static void write(OutputStream answer, String text) {
    try {
      answer.write(text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
