package dev.stemma.cli.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/**
 * {@code stemma completion}. Picocli's own script completes no item of a list such as {@code
 * tree,tags}.
 */
@Command(name = "completion", description = "Prints a script for tab completion in bash and zsh.")
final class CompletionCommand implements Runnable {
  private final Streams streams;

  @Spec private CommandSpec self;

  CompletionCommand(Streams streams) {
    this.streams = streams;
  }

  @Override
  public void run() {
    CommandSpec root = self.root();
    List<String> cases = new ArrayList<>();
    root.subcommands().forEach((name, line) -> cases.addAll(cases(name, line.getCommandSpec())));
    String firstWords = String.join(" ", root.subcommands().keySet()) + " " + flags(root);
    streams.printLine(script(firstWords, cases));
  }

  private static String script(String firstWords, List<String> cases) {
    return """
    # Tab completion for stemma. Source this file from ~/.bashrc or ~/.zshrc.
    if [ -n "${ZSH_VERSION:-}" ]; then
      autoload -U +X compinit bashcompinit
      command -v compdef >/dev/null || compinit
      bashcompinit
    fi

    _stemma() {
      local word="${COMP_WORDS[COMP_CWORD]}" choices='' earlier=''
      if [ "$COMP_CWORD" = 1 ]; then
        choices='%s'
      else
        case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} $word" in
    %s
        esac
      fi
      # In a list, only the last item is completed. With no choices the shell offers files.
      case $word in *,*) earlier="${word%%,*}," ;; esac
      COMPREPLY=($(compgen -P "$earlier" -W "$choices" -- "${word##*,}"))
    }

    complete -o default -F _stemma stemma\
    """
        .formatted(firstWords, String.join("\n", cases));
  }

  /** Each matches the command, the previous word and the word being typed. */
  private static List<String> cases(String name, CommandSpec command) {
    List<String> cases = new ArrayList<>();
    for (OptionSpec flag : command.options()) {
      List<String> choices = choices(flag);
      if (!choices.isEmpty()) {
        cases.add(
            "      '%s %s '*) choices='%s' ;;"
                .formatted(name, flag.longestName(), String.join(" ", choices)));
      }
    }
    cases.add("      '%s '*' -'*) choices='%s' ;;".formatted(name, flags(command)));
    return cases;
  }

  private static String flags(CommandSpec command) {
    return command.options().stream().map(OptionSpec::longestName).collect(Collectors.joining(" "));
  }

  private static List<String> choices(OptionSpec flag) {
    if (flag.auxiliaryTypes()[0].getEnumConstants() != null) {
      return Choices.all(flag.auxiliaryTypes()[0]);
    }
    List<String> choices = new ArrayList<>();
    if (flag.completionCandidates() != null) {
      flag.completionCandidates().forEach(choices::add);
    }
    return choices;
  }
}
