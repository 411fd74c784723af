package dev.stemma.tensor.internal.files;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Records as JSON files, strictly: no field may be unknown, of another type or, unless marked,
 * missing.
 */
public final class Records {
  public static final int LARGEST = 32 << 20;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enumNamingStrategy(EnumNamingStrategies.SNAKE_CASE)
          .defaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .build();

  private Records() {}

  public static ObjectNode toJson(Record value) {
    return MAPPER.valueToTree(value);
  }

  public static void write(Path file, Record value) {
    Json.write(file, toJson(value));
  }

  public static <T extends Record> T read(Path file, Class<T> type) {
    return Json.read(file, LARGEST, parser -> bind(file, parser, type));
  }

  private static <T> T bind(Path file, JsonParser parser, Class<T> type) throws IOException {
    try {
      T value = MAPPER.readValue(parser, type);
      if (value == null) {
        throw new InvalidInputException(file + ": it is empty. Restore it from a copy.");
      }
      return value;
    } catch (JsonProcessingException e) {
      Json.read(file, LARGEST); // A fault of syntax has a message of its own.
      if (e.getCause() instanceof IllegalArgumentException refusal) {
        throw new InvalidInputException(
            file + ": " + refusal.getMessage() + ". Restore the file from a copy.", e);
      }
      String field =
          e instanceof JsonMappingException mapping && !mapping.getPath().isEmpty()
              ? "\"" + mapping.getPath().getLast().getFieldName() + "\""
              : "a field";
      throw new InvalidInputException(
          file + ": " + field + " is missing, unknown or wrong. Restore the file from a copy.", e);
    }
  }
}
