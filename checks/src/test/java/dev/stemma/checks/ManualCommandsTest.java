package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.stemma.cli.internal.Stemma;
import dev.stemma.parser.SavedModel;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/**
 * Each {@code bin/stemma} command in the manual passes the real argument parser as it is written.
 * Most then run, with {@link StandIns} for what they name. A test's name says which.
 */
class ManualCommandsTest {
  /** One never ends, and the other trains what its spec says. */
  private static final Set<String> NOT_RUN = Set.of("serve", "experiment");

  /** The stand-in for {@code --model}, where that is no parser. */
  private static final Map<String, String> TASK_MODELS =
      Map.of("vectors", "classifier", "classify", "classifier", "entities", "tagger");

  /** A command's arguments end at a pipe, a redirection, another command or a comment. */
  private static final Pattern COMMAND =
      Pattern.compile("bin/stemma ((?:\"[^\"]*\"|'[^']*'|[^|<>&;)#\n])*)");

  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");

  @TempDir static Path folder;
  private static Path model;
  private static Path text;
  private static Path lexicon;
  private static Path labeled;

  @BeforeAll
  static void makeStandIns() throws IOException {
    Path alone = StandIns.model(folder.resolve("alone"));
    model = folder.resolve("model");
    SavedModel.at(alone).quantize(model, List.of(), alone);
    text = Files.writeString(folder.resolve("text"), "We want to leave .\n");
    Files.writeString(folder.resolve("letters"), "a b c d e\n");
    lexicon = Files.writeString(folder.resolve("lexicon"), "sought\tseek\tVERB\n");
    labeled =
        Files.writeString(
            folder.resolve("labeled.csv"),
            "text,label,sentence,word,tag\na,entailment,1,a,O\nb,neutral,1,b,B-PER\n");
    for (String kind : List.of("classifier", "tagger")) {
      List<String> words =
          List.of("finetune", kind, "--train", "a.csv", "--encoder", "", "--out", "");
      StandIns.run(withStandIns(words, folder.resolve(kind)));
    }
  }

  static Stream<Arguments> commands() {
    return Page.allBlocks()
        .flatMap(
            block ->
                COMMAND
                    .matcher(block.text().replace("\\\n", " "))
                    .results()
                    .map(
                        command -> {
                          List<String> words = words(command.group(1));
                          return Arguments.of(
                              NOT_RUN.contains(words.getFirst()) ? "only parsed" : "run",
                              block.place(),
                              words);
                        }));
  }

  @ParameterizedTest(name = "{0}: {1} {2}")
  @MethodSource("commands")
  void works(String treatment, String place, List<String> words, @TempDir Path out) {
    CommandLine stemma = Stemma.commands(StandIns.streams(OutputStream.nullOutputStream()));

    assertThat(catchThrowable(() -> stemma.parseArgs(words.toArray(String[]::new))))
        .as(place)
        .isNull();
    assertThat(words)
        .filteredOn(word -> word.startsWith("docs/"))
        .allMatch(file -> Files.exists(Repository.ROOT.resolve(file)));
    if (treatment.equals("run")) {
      StandIns.run(withStandIns(words, out.resolve("out")));
    }
  }

  @Test
  void everyScriptExists() {
    Pattern script = Pattern.compile("(?<![\\w/])((?:bin|\\.ci|bench/peers)/[\\w.-]+)");

    assertThat(
            Page.allBlocks()
                .flatMap(block -> script.matcher(block.text()).results())
                .map(found -> Repository.ROOT.resolve(found.group(1))))
        .isNotEmpty()
        .allMatch(Files::exists);
  }

  private static List<String> words(String line) {
    return WORD.matcher(line)
        .results()
        .map(
            word ->
                word.group(3) == null
                    ? word.group().substring(1, word.group().length() - 1)
                    : word.group())
        .toList();
  }

  private static List<String> withStandIns(List<String> words, Path out) {
    String command = words.getFirst();
    List<String> changed = new ArrayList<>(List.of(command));
    for (int i = 1; i < words.size(); i++) {
      String word = words.get(i);
      changed.add(
          switch (words.get(i - 1)) {
            case String _ when word.endsWith(".csv") && command.equals("finetune") ->
                labeled.toString();
            case String flag when flag.equals("--model") && TASK_MODELS.containsKey(command) ->
                folder.resolve(TASK_MODELS.get(command)).toString();
            case "--entities" -> folder.resolve("tagger").toString();
            case String _ when word.matches("\\S+\\.txt(\\.gz)?") && command.equals("adapt") ->
                folder.resolve("letters").toString();
            case "--encoder" -> StandIns.ENCODER;
            case "--model", "--graph-model", "--from", "quantize" -> model.toString();
            case "--train", "--dev", "--pretrain" -> StandIns.TREEBANK;
            case String flag when flag.equals("--fast") && command.equals("quantize") ->
                folder.resolve("alone").toString();
            case "--lexicon" -> lexicon.toString();
            case "--id" -> "1";
            case "--out", "-o", "--report" -> out.toString();
            case "--max-steps", "--segmenter-steps", "--layers" -> "2";
            case "--device" -> "auto";
            case String _ when word.matches("\\S+\\.conll[ux](\\.gz|\\.xz)?") -> StandIns.TREEBANK;
            case String _ when word.matches("\\S+\\.txt(\\.gz|\\.xz)?") -> text.toString();
            case String _ when word.endsWith(".csv") && TASK_MODELS.containsKey(command) ->
                labeled.toString();
            case String _ when word.startsWith("docs/") -> Repository.ROOT.resolve(word).toString();
            default -> word;
          });
    }
    if (Set.of("parse", "search", "extract").contains(command)) {
      addUnlessGiven(changed, "--model", model.toString());
    } else if (command.equals("finetune") || command.equals("adapt")) {
      addUnlessGiven(changed, "--max-steps", "2");
    } else if (command.endsWith("train")) {
      changed.remove("--allow-unknown-words");
      changed.add("--allow-unknown-words");
      if (!changed.contains("--from")) {
        addUnlessGiven(changed, "--encoder", StandIns.ENCODER);
      }
      addUnlessGiven(changed, "--max-steps", "2");
      addUnlessGiven(changed, "--segmenter-steps", "2");
    }
    return changed;
  }

  private static void addUnlessGiven(List<String> words, String flag, String value) {
    if (!words.contains(flag)) {
      words.addAll(List.of(flag, value));
    }
  }
}
