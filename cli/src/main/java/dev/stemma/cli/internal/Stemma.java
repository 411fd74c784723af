package dev.stemma.cli.internal;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.train.DivergedException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Chooses the command, and turns whatever goes wrong into one message and an exit status. */
@Command(
    name = "stemma",
    description = "Trains dependency parsers on published transformer encoders, and runs them.",
    synopsisSubcommandLabel = "COMMAND")
public final class Stemma {
  private static final int FAILURE = 1;
  private static final int BAD_INPUT = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Stemma() {}

  /** All the commands, ready to read arguments. */
  public static CommandLine commands(Streams streams) {
    return commands(streams, "");
  }

  /** Reading a command's annotations takes time, so where one is named the others are left out. */
  private static CommandLine commands(Streams streams, String named) {
    Map<String, Supplier<Object>> all = new LinkedHashMap<>();
    all.put("train", () -> new TrainCommand(streams));
    all.put("pretrain", () -> new PretrainCommand(streams));
    all.put("adapt", () -> new AdaptCommand(streams));
    all.put("experiment", () -> new ExperimentCommand(streams));
    all.put("quantize", () -> new QuantizeCommand());
    all.put("parse", () -> new ParseCommand(streams));
    all.put("show", () -> new ShowCommand(streams));
    all.put("search", () -> new SearchCommand(streams));
    all.put("extract", () -> new ExtractCommand(streams));
    all.put("serve", () -> new ServeCommand(streams));
    all.put("eval", () -> new EvalCommand(streams));
    all.put("vectors", () -> new VectorsCommand(streams));
    all.put("classify", () -> new ClassifyCommand(streams));
    all.put("entities", () -> new EntitiesCommand(streams));
    all.put("finetune", () -> new FinetuneCommand(streams));
    all.put("embed", () -> new EmbedCommand(streams));
    all.put("doctor", () -> new DoctorCommand(streams));
    all.put("completion", () -> new CompletionCommand(streams));
    if (all.containsKey(named) && !named.equals("completion")) {
      all.keySet().retainAll(Set.of(named));
    }
    CommandLine commands = new CommandLine(new Stemma());
    all.values().forEach(command -> commands.addSubcommand(command.get()));
    commands
        .setExpandAtFiles(false)
        .setOut(new PrintWriter(streams.out(), true, StandardCharsets.UTF_8))
        .setErr(new PrintWriter(streams.err(), true, StandardCharsets.UTF_8))
        .setParameterExceptionHandler((e, _) -> refuseUsage(e, streams.err()))
        .setExecutionExceptionHandler((e, _, _) -> report(e, streams.err()))
        .registerConverter(Charset.class, Stemma::charset)
        .registerConverter(Path.class, Stemma::path);
    commands.getCommandSpec().version("stemma " + version());
    commands.getSubcommands().values().stream()
        .flatMap(command -> command.getCommandSpec().args().stream())
        .flatMap(flag -> Stream.of(flag.auxiliaryTypes()))
        .filter(Class::isEnum)
        .distinct()
        .forEach(type -> spellChoices(commands, type));
    return commands;
  }

  /** Returns the exit status: 0 done, 2 bad usage or input, 1 any other failure. */
  public static int run(Streams streams, String... arguments) {
    CommandLine commands = commands(streams, arguments.length == 0 ? "" : arguments[0]);
    if (arguments.length == 0) {
      commands.usage(commands.getErr());
      return BAD_INPUT;
    }
    try {
      return commands.execute(arguments);
    } catch (OutOfMemoryError _) {
      streams.err().println("stemma: the Java heap is full. Raise it: STEMMA_JAVA_OPTS=-Xmx8g.");
      return FAILURE;
    }
  }

  static String version() {
    return Objects.requireNonNullElse(
        Stemma.class.getPackage().getImplementationVersion(), "(development build)");
  }

  private static <E> void spellChoices(CommandLine commands, Class<E> type) {
    commands.registerConverter(
        type,
        spelling -> {
          try {
            return Choices.parse(type, spelling);
          } catch (InvalidInputException e) {
            throw new TypeConversionException(e.getMessage());
          }
        });
  }

  /** An unset shell variable gives an empty path, which would mean the working folder. */
  private static Path path(String name) {
    if (name.isEmpty()) {
      throw new TypeConversionException("the path is empty. Name a file or a folder.");
    }
    try {
      return Path.of(name);
    } catch (InvalidPathException e) {
      throw new TypeConversionException("this is no path: " + e.getReason() + ".");
    }
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException _) {
      throw new TypeConversionException(
          "there is no encoding '" + name + "'. Try UTF-8, UTF-16LE, ISO-8859-1 or windows-1252.");
    }
  }

  private static int refuseUsage(ParameterException e, PrintStream err) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    err.println("stemma: " + e.getMessage());
    if (e instanceof UnmatchedArgumentException unmatched
        && e.getCommandLine().getParent() == null
        && !unmatched.isUnknownOption()) {
      // Picocli's own guess for "prase" is "pretrain".
      err.println(
          "The commands: " + String.join(", ", e.getCommandLine().getSubcommands().keySet()));
    } else {
      UnmatchedArgumentException.printSuggestions(e, err);
    }
    err.println("See '" + command + " --help'.");
    return BAD_INPUT;
  }

  private static int report(Exception failure, PrintStream err) {
    switch (failure) {
      case UncheckedIOException e when String.valueOf(e.getMessage()).contains("Broken pipe") -> {
        // Whoever reads the results has had enough, as "| head" does.
      }
      case UncheckedIOException e when e.getCause() instanceof AccessDeniedException denied -> {
        err.println("stemma: " + denied.getFile() + ": access is denied. Check its permissions.");
        return BAD_INPUT;
      }
      case InvalidInputException _,
          UncheckedIOException _,
          DivergedException _,
          OutOfDeviceMemoryException _ ->
          err.println("stemma: " + FlagNames.in(String.valueOf(failure.getMessage())));
      default -> {
        err.println("stemma: an unexpected failure. Please report it with what follows.");
        failure.printStackTrace(err);
      }
    }
    return failure instanceof InvalidInputException ? BAD_INPUT : FAILURE;
  }
}
