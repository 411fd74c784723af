package dev.stemma.train.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.parser.internal.store.ModelFolder;
import dev.stemma.parser.internal.store.SegmenterFiles;
import dev.stemma.tensor.internal.Json;
import dev.stemma.train.internal.data.CorpusStats;
import dev.stemma.train.internal.loop.Destination;
import dev.stemma.train.internal.loop.SettingNames;
import dev.stemma.train.internal.report.Markup;
import dev.stemma.transformer.internal.hub.Hub;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A finished parser's data, settings and scores, as the hub shows them. It names no full path. */
record ModelCard(ParserStage stage, Path folder, List<JsonNode> log) {
  /** {@code curves} names the picture, where there is one. */
  String markdown(@Nullable String curves) {
    Map<String, String> settings = new LinkedHashMap<>(stage.settings());
    String start = Objects.requireNonNullElse(settings.get("encoder"), settings.get("from"));
    boolean published = Hub.isName(start) && !Files.exists(Path.of(start));
    settings.computeIfPresent("encoder", (_, name) -> published ? name : nameOf(Path.of(name)));
    settings.computeIfPresent("from", (_, name) -> published ? name : nameOf(Path.of(name)));
    CorpusStats data = stage.corpus().stats();
    Map<String, String> sources = new LinkedHashMap<>();
    sources.put("Training files", names(stage.job().train()));
    sources.put("Sentences", String.format(Locale.ROOT, "%,d", data.sentences()));
    sources.put("Words", String.format(Locale.ROOT, "%,d", data.words()));
    sources.put("Dev files", names(stage.job().dev()));
    if (stage.hasParser()) {
      JsonNode made = Json.read(folder.resolve(Destination.RECORD));
      JsonNode used = made.path("optimization");
      settings.put("lr", String.format(Locale.ROOT, "%.3g", used.path("encoder_rate").asDouble()));
      settings.put(
          "head-lr", String.format(Locale.ROOT, "%.3g", used.path("head_rate").asDouble()));
      settings.put("weights of step", made.path("step") + " of " + used.path("steps"));
      if (made.has("encoder_commit")) {
        settings.put("encoder's commit", made.path("encoder_commit").asText());
      }
    }
    return """
        ---
        library_name: stemma
        tags: [dependency-parsing]
        %s---

        # A Stemma parser

        Its tasks are: %s. To use it, give this folder, or its name on the hub:

            stemma parse --model FOLDER sentences.conllu

        ## Scores

        %s%s
        ## Data

        %s
        ## Settings

        %s
        """
        .formatted(
            published && start.contains("/")
                ? "base_model: \"" + start.split("@", 2)[0] + "\"\n"
                : "",
            tasks(),
            scores(),
            curves == null ? "" : "\n![The loss and the scores in training](" + curves + ")\n",
            table("Data", sources),
            table("Setting", settings));
  }

  private String tasks() {
    List<String> tasks = new ArrayList<>();
    if (ModelFolder.hasParser(folder)) {
      ModelFolder.settings(folder).tasks().stream()
          .sorted()
          .map(SettingNames::of)
          .forEach(tasks::add);
    }
    if (SegmenterFiles.areIn(folder)) {
      tasks.add("segment");
    }
    return String.join(", ", tasks);
  }

  private String scores() {
    Map<String, String> scores = new LinkedHashMap<>();
    for (JsonNode line : log) {
      if (line.path("best").asBoolean()
          && line.path("phase").asText().equals(SettingNames.of(stage.phase()))) {
        line.forEachEntry(
            (key, value) -> {
              if (key.startsWith("dev_")) {
                String f1 = String.format(Locale.ROOT, "%.2f", value.asDouble());
                scores.put(key.substring("dev_".length()).toUpperCase(Locale.ROOT), f1);
              }
            });
      }
    }
    return scores.isEmpty()
        ? "No scores were recorded in training.\n"
        : "F1 in percent on the dev files, from gold tokens. These scores also chose the epoch, so"
            + " expect slightly lower ones on new data.\n\n"
            + table("Metric", scores);
  }

  private static String table(String heading, Map<String, String> rows) {
    return Markup.markdownRow(List.of(heading, "Value"))
        + "|---|---|\n"
        + rows.entrySet().stream()
            .map(row -> Markup.markdownRow(List.of(row.getKey(), row.getValue())))
            .collect(Collectors.joining());
  }

  private static String names(List<Path> files) {
    return files.isEmpty()
        ? "none"
        : files.stream().map(ModelCard::nameOf).collect(Collectors.joining(", "));
  }

  private static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }
}
