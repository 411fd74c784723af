package dev.stemma.cli.internal;

import dev.stemma.cli.internal.serve.ServedModel;
import dev.stemma.parser.Parser;
import dev.stemma.parser.SavedModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The choice of a parser, for every command that parses. */
final class ModelFlags {
  @Option(
      names = "--model",
      paramLabel = "DIR|NAME",
      description =
          "english, multilingual, a model's folder, or OWNER/NAME on the hub (default: english or multilingual, by each paragraph's language).")
  private List<String> named = new ArrayList<>();

  @Option(
      names = "--graph-model",
      paramLabel = "DIR|NAME",
      description = "A model whose graph joins the tree of --model.")
  private @Nullable String graphModel;

  @Option(
      names = "--language",
      paramLabel = "CODE",
      description = "The language of all the text, such as de (default: found for each paragraph).")
  private @Nullable String language;

  @Option(names = "--fast", description = "Use the model's fast parser, which is less accurate.")
  private boolean fast;

  /** Whether the user has chosen a model. */
  boolean isGiven() {
    return !named.isEmpty() || graphModel != null || fast;
  }

  /** The files of the models that are named. */
  List<Path> files() {
    return Stream.concat(named.stream(), Stream.ofNullable(graphModel))
        .flatMap(name -> SavedModel.named(name).inspect().files().stream())
        .filter(file -> file.getFileSystem().equals(FileSystems.getDefault())) // Not in a jar.
        .toList();
  }

  /** The one parser of a command. */
  Parser load(Device device) {
    if (named.size() > 1) {
      throw new InvalidInputException("--model is given twice. Give one model.");
    }
    return load(named.isEmpty() ? null : named.getFirst(), device);
  }

  /** Hands over each parser of a server, under its last part, as soon as it is loaded. */
  void loadEach(List<String> more, Device device, Consumer<ServedModel> loaded) {
    List<String> all = Stream.concat(named.stream(), more.stream()).toList();
    Set<String> names = new HashSet<>();
    for (String folder : all) {
      if (!names.add(lastPart(folder))) {
        throw new InvalidInputException(
            "%s: another model is named '%s' too. Rename a folder, or link to it under another name."
                .formatted(folder, lastPart(folder)));
      }
    }
    if (all.isEmpty()) {
      Parser parser = load(null, device);
      loaded.accept(new ServedModel(parser.languages().isEmpty() ? "english" : "auto", parser));
      for (String code : parser.languages()) {
        String name = Locale.of(code).getDisplayLanguage(Locale.ENGLISH).toLowerCase(Locale.ROOT);
        loaded.accept(new ServedModel(name, parser.inLanguage(code)));
      }
    }
    all.forEach(folder -> loaded.accept(new ServedModel(lastPart(folder), load(folder, device))));
  }

  private Parser load(@Nullable String name, Device device) {
    SavedModel whole = name == null ? SavedModel.automatic() : SavedModel.named(name);
    SavedModel first = fast ? whole.fast() : whole;
    Parser parser =
        graphModel == null
            ? Parser.load(first, device)
            : Parser.load(first, SavedModel.named(graphModel), device);
    try {
      return language == null ? parser : parser.inLanguage(language);
    } catch (InvalidInputException e) {
      parser.close();
      throw e;
    }
  }

  private static String lastPart(String folder) {
    return Objects.toString(Path.of(folder).toAbsolutePath().normalize().getFileName(), "model");
  }
}
