package dev.stemma.parser.internal.io;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSONL, or one array of objects. A value that is no string keeps its spelling. */
final class JsonRows extends TableRows {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS) // Python writes NaN for no value.
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private final List<String> required;
  private @Nullable JsonParser parser;

  JsonRows(LineReader lines, List<String> required) {
    super(lines);
    this.required = required;
  }

  @Override
  void restart() {
    parser = null;
  }

  @Override
  @Nullable Map<String, String> read() {
    Map<String, String> row;
    Line before = last;
    try {
      parser = parser == null ? MAPPER.createParser(feed()) : parser;
      row = object(parser);
    } catch (IOException e) {
      number++;
      keepPlace(before);
      rewind();
      throw refusal("this is not valid JSON (" + Json.reason(e) + "). Mend the line.");
    }
    if (row == null) {
      return null;
    }
    number++;
    keepPlace(before);
    for (String name : required) {
      if (row.keySet().stream().noneMatch(name::equalsIgnoreCase)) {
        throw refusal(noColumn(name, row.keySet()));
      }
    }
    for (var cell : row.entrySet()) {
      if ((cell.getKey() + " " + cell.getValue())
          .codePoints()
          .anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
        throw refusal("a string has an unpaired surrogate, which is no character. Remove it.");
      }
    }
    return row;
  }

  /** In an array, a row may lie on the line of the one before. */
  private void keepPlace(@Nullable Line before) {
    if (taken.isEmpty() && before != null) {
      taken.add(before);
    }
  }

  private static @Nullable Map<String, String> object(JsonParser json) throws IOException {
    JsonToken token = json.nextToken();
    while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
      token = json.nextToken();
    }
    if (token == null) {
      return null;
    }
    if (token != JsonToken.START_OBJECT) {
      throw new IOException("a row must be an object");
    }
    Map<String, String> row = new LinkedHashMap<>();
    for (String name; (name = json.nextFieldName()) != null; ) {
      JsonToken value = json.nextToken();
      if (value.isStructStart()) {
        row.put(name, json.<JsonNode>readValueAsTree().toString());
      } else {
        boolean isNone = value.isNumeric() && json.getText().equals("NaN");
        row.put(name, isNone || value == JsonToken.VALUE_NULL ? "" : json.getText());
      }
    }
    return row;
  }
}
