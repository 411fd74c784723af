package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a tokenizer's JSON in little memory. It hands on its tables (a vocabulary, the merges)
 * entry by entry, so that only the small remainder is held as a tree. A file that is large enough
 * to pass the limits is first checked against them, in a pass that keeps nothing.
 */
final class JsonFile {
  private static final int MAX_DEPTH = 32;
  private static final int MAX_STRING = 1_000_000; // XLM-R's charsmap has 317,000 characters.
  private static final int MAX_TREE_VALUES = 100_000;
  private static final int MAX_ENTRY_VALUES = 16;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(MAX_STRING).build())
          .build();

  /** Takes the entries of an object, with their keys, or of an array. */
  interface Table {
    void add(@Nullable String key, JsonNode value);
  }

  private final JsonParser parser;
  private final Map<String, Table> tables;
  private final int maxValues;
  private int values;

  private JsonFile(JsonParser parser, Map<String, Table> tables, int maxValues) {
    this.parser = parser;
    this.tables = tables;
    this.maxValues = maxValues;
  }

  /**
   * The file's tree, with no null members and empty tables. These are named by place, such as
   * {@code model.vocab}.
   */
  static JsonNode read(Path file, Map<String, Table> tables) throws IOException {
    try {
      if (Files.size(file) > 2L * Vocabulary.MAX_PIECES) {
        whole(file, JsonFile::checkLimits);
      }
      return whole(file, parser -> new JsonFile(parser, tables, MAX_TREE_VALUES).value(""));
    } catch (StreamConstraintsException e) {
      throw FileFault.damaged("a string, a name or a number is far too long for a tokenizer");
    } catch (JsonProcessingException e) {
      FileFault fault = FileFault.damaged("the file is cut short or is not JSON");
      throw e.getLocation() == null ? fault : fault.at(e.getLocation().getLineNr());
    }
  }

  static boolean flag(JsonNode object, String key, boolean byDefault) {
    FileFault.unless(
        !object.has(key) || object.get(key).isBoolean(), key + " must be true or false");
    return object.path(key).asBoolean(byDefault);
  }

  static int id(JsonNode id) {
    if (!id.isInt() || id.intValue() < 0 || id.intValue() >= Vocabulary.MAX_PIECES) {
      throw FileFault.damaged("each piece must have an id below " + Vocabulary.MAX_PIECES);
    }
    return id.intValue();
  }

  /** Refuses each of these options unless it is absent, false, zero or empty. */
  static void requireOff(JsonNode object, String prefix, String... options) {
    for (String option : options) {
      JsonNode value = object.path(option);
      if (!value.isEmpty() || !Set.of("", "false", "0", "0.0").contains(value.asText())) {
        throw FileFault.unsupported("the option " + prefix + option, "that option off");
      }
    }
  }

  private static JsonNode whole(Path file, Json.Binder<JsonNode> pass) throws IOException {
    try (JsonParser parser = PARSERS.createParser(TokenizerFile.text(file))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw FileFault.damaged("the file is not a JSON object");
      }
      JsonNode tree = pass.bind(parser);
      if (parser.nextToken() != null) {
        throw FileFault.damaged("more text follows the JSON object").at(line(parser));
      }
      return tree;
    }
  }

  private static JsonNode checkLimits(JsonParser parser) throws IOException {
    long characters = 0;
    while (!parser.getParsingContext().inRoot()) {
      JsonToken token = parser.nextToken();
      if (token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME) {
        characters += parser.getText().length();
      }
      TokenizerFile.checkTable(parser.getParsingContext().getEntryCount(), characters);
      checkDepth(parser);
    }
    return NODES.nullNode();
  }

  private static void checkDepth(JsonParser parser) {
    if (parser.getParsingContext().getNestingDepth() > MAX_DEPTH) {
      throw FileFault.tooLarge("the nesting", MAX_DEPTH, "levels").at(line(parser));
    }
  }

  private JsonNode value(String place) throws IOException {
    checkDepth(parser);
    if (++values > maxValues) {
      throw FileFault.tooLarge("the JSON at " + FileFault.quote(place), maxValues, "values");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = NODES.objectNode();
        for (String key; (key = parser.nextFieldName()) != null; ) {
          if (parser.nextToken() != JsonToken.VALUE_NULL && !addToTable(place, key)) {
            object.set(key, value((place.isEmpty() ? "" : place + ".") + FileFault.shorten(key)));
          }
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          if (!addToTable(place, null)) {
            array.add(value(place + "[]"));
          }
        }
        yield array;
      }
      case VALUE_STRING -> NODES.textNode(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          parser.getNumberType() == JsonParser.NumberType.INT
              ? NODES.numberNode(parser.getIntValue())
              : NODES.numberNode(parser.getDoubleValue());
      default -> NODES.nullNode();
    };
  }

  private boolean addToTable(String place, @Nullable String key) throws IOException {
    Table table = tables.get(place);
    if (table == null) {
      return false;
    }
    try {
      table.add(key, new JsonFile(parser, Map.of(), MAX_ENTRY_VALUES).value(place));
      return true;
    } catch (FileFault fault) {
      throw fault.at(line(parser));
    }
  }

  private static int line(JsonParser parser) {
    return parser.currentLocation().getLineNr();
  }
}
