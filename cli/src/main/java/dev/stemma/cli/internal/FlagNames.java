package dev.stemma.cli.internal;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Respells the settings in a library's message as flags. The library names one by its Java method,
 * in backticks: {@code `withEncoding`} is {@code --encoding}, {@code `resume()`} is {@code
 * --resume}, and {@code `withFormat(TOKENS)`} is {@code --input tokens}.
 */
public final class FlagNames {
  private static final Pattern SETTING =
      Pattern.compile("`(?:with)?([A-Za-z]+)(?:\\(([\\w.-]*)\\))?`");

  /** The flags that are not their method's name in lower case with hyphens. */
  private static final Map<String, String> RENAMED =
      Map.of(
          "--format",
          "--input",
          "--data",
          "--train",
          "--run",
          "--out",
          "--from-model",
          "--from",
          "--from-encoder",
          "--encoder");

  /** Other text in backticks is the user's, and stays. */
  private static final Set<String> FLAGS =
      Stemma.commands(Streams.none()).getSubcommands().values().stream()
          .flatMap(command -> command.getCommandSpec().options().stream())
          .map(OptionSpec::longestName)
          .collect(Collectors.toSet());

  private FlagNames() {}

  public static String in(String message) {
    return SETTING.matcher(message).replaceAll(FlagNames::flag);
  }

  private static String flag(MatchResult setting) {
    String name = "--" + setting.group(1).replaceAll("\\B(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    String flag = RENAMED.getOrDefault(name, name);
    String value = Objects.requireNonNullElse(setting.group(2), "");
    if (value.matches("[A-Z_]+")) {
      value = value.toLowerCase(Locale.ROOT).replace('_', '-');
    }
    return FLAGS.contains(flag) ? (flag + " " + value).strip() : setting.group();
  }
}
