package dev.stemma.train.internal.experiment;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import dev.stemma.train.internal.loop.Spelling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value in a spec, which knows its place so that it can be refused by name. */
record Field(Path file, String place, JsonNode value) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  static Field root(Path file) {
    return new Field(file, "", Json.read(file, Json.SMALL));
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

  Field get(String key) {
    return new Field(file, place.isEmpty() ? key : place + "." + key, value.path(key));
  }

  /** An object's members in order, or none if it is absent. */
  Map<String, Field> members() {
    if (isPresent() && !value.isObject()) {
      throw refusal("give an object, in braces.");
    }
    Map<String, Field> members = new LinkedHashMap<>();
    value.properties().forEach(member -> members.put(member.getKey(), get(member.getKey())));
    return members;
  }

  /** Refuses any other key. */
  Field withKeys(List<String> known) {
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
  List<Field> items() {
    if (!value.isArray()) {
      return isPresent() ? List.of(this) : List.of();
    }
    if (value.isEmpty() || value.valueStream().distinct().count() < value.size()) {
      throw refusal("give at least one value, and none twice.");
    }
    return value.valueStream().map(item -> new Field(file, place, item)).toList();
  }

  Field required() {
    if (!isPresent()) {
      throw refusal("this is missing. Add it.");
    }
    return this;
  }

  String text() {
    if (!required().value.isTextual()) {
      throw refusal("give a string, in quotes.");
    }
    return value.textValue();
  }

  double number() {
    if (!required().value.isNumber()) {
      throw refusal("give a number.");
    }
    return value.doubleValue();
  }

  long wholeNumber(long least) {
    if (!required().value.isIntegralNumber()
        || !value.canConvertToLong()
        || value.asLong() < least) {
      throw refusal("give a whole number from " + least + ".");
    }
    return value.asLong();
  }

  boolean truth(boolean otherwise) {
    if (isPresent() && !value.isBoolean()) {
      throw refusal("give true or false.");
    }
    return value.asBoolean(otherwise);
  }

  <E extends Enum<E>> E choice(Class<E> type) {
    String spelling = text();
    return checked(() -> Spelling.parse(type, spelling));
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
    for (Field item : items()) {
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

  private Path path(Map<String, String> environment) {
    try {
      return file.resolveSibling(expanded(environment));
    } catch (InvalidPathException e) {
      throw refusal("this is no path: " + e.getReason() + ". Correct it.");
    }
  }
}
