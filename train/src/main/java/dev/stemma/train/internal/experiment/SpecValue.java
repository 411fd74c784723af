package dev.stemma.train.internal.experiment;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.train.internal.loop.SettingNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value in a spec, which knows its place so that it can be refused by name. */
record SpecValue(Path file, String place, JsonNode value) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  static SpecValue root(Path file) {
    return new SpecValue(file, "", Json.read(file, Json.SMALL));
  }

  InvalidInputException refusal(String problem) {
    return new InvalidInputException(file + ": " + (place.isEmpty() ? "" : place + ": ") + problem);
  }

  /** Runs a check, and gives its refusal this field's place. */
  <T> T checked(Supplier<T> check) {
    try {
      return check.get();
    } catch (InvalidInputException e) {
      throw refusal(String.valueOf(e.getMessage()));
    }
  }

  boolean isPresent() {
    return !value.isMissingNode();
  }

  SpecValue get(String key) {
    return new SpecValue(file, place.isEmpty() ? key : place + "." + key, value.path(key));
  }

  /** An object's members in order, or none if it is absent. */
  Map<String, SpecValue> members() {

    Map<String, SpecValue> members = new LinkedHashMap<>();
    if (isPresent()) {
      only(JsonNode::isObject, "an object, in braces")
          .forEachEntry((key, _) -> members.put(key, get(key)));
    }
    return members;
  }

  /** Refuses any other key. */
  SpecValue withKeys(List<String> known) {
    members()
        .forEach(
            (key, member) -> {
              if (!known.contains(key)) {
                throw member.refusal("unknown key. Choose from " + String.join(", ", known) + ".");
              }
            });
    return this;
  }

  /** A list's items, a single value as one item, or none if it is absent. */
  List<SpecValue> items() {
    if (!value.isArray()) {
      return isPresent() ? List.of(this) : List.of();
    }
    if (value.isEmpty() || value.valueStream().distinct().count() < value.size()) {
      throw refusal("give at least one value, and none twice.");
    }
    return value.valueStream().map(item -> new SpecValue(file, place, item)).toList();
  }

  SpecValue required() {
    if (!isPresent()) {
      throw refusal("this is missing. Add it.");
    }
    return this;
  }

  String text() {
    return only(JsonNode::isTextual, "a string, in quotes").textValue();
  }

  double number() {
    return only(JsonNode::isNumber, "a number").doubleValue();
  }

  long wholeNumber(long least) {
    return only(
            it -> it.isIntegralNumber() && it.canConvertToLong() && it.asLong() >= least,
            "a whole number from " + least)
        .asLong();
  }

  boolean truth(boolean otherwise) {
    return isPresent() ? only(JsonNode::isBoolean, "true or false").asBoolean() : otherwise;
  }

  <E extends Enum<E>> E choice(Class<E> type) {
    String spelling = text();
    return checked(() -> SettingNames.parse(type, spelling));
  }

  /** The text, with each {@code ${NAME}} replaced. */
  private String expanded(Map<String, String> environment) {
    return VARIABLE
        .matcher(text())
        .replaceAll(
            use -> {
              String replacement = environment.get(use.group(1));
              if (replacement == null) {
                throw refusal("set the environment variable " + use.group(1) + ".");
              }
              return Matcher.quoteReplacement(Path.of(replacement).toAbsolutePath().toString());
            });
  }

  /** Files that exist, relative to the spec's folder. */
  List<Path> files(Map<String, String> environment) {
    List<Path> files = new ArrayList<>();
    for (SpecValue item : items()) {
      files.add(item.path(environment));
      if (!Files.isRegularFile(files.getLast())) {
        throw refusal("there is no file " + files.getLast() + ". Check the path.");
      }
    }
    return files;
  }

  /** A folder has one spelling from any working folder, since runs are named after it. */
  String folderOrName(Map<String, String> environment) {
    Path folder = path(environment);
    try {
      return Files.isDirectory(folder) ? folder.toRealPath().toString() : expanded(environment);
    } catch (IOException e) {
      throw refusal("cannot read " + folder + ". Check the path.");
    }
  }

  private JsonNode only(Predicate<JsonNode> kind, String wanted) {
    if (!kind.test(required().value)) {
      throw refusal("give " + wanted + ".");
    }
    return value;
  }

  private Path path(Map<String, String> environment) {
    try {
      return file.resolveSibling(expanded(environment));
    } catch (InvalidPathException e) {
      throw refusal("this is no path: " + e.getReason() + ". Correct it.");
    }
  }
}
