package dev.stemma.tensor.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.InvalidInputException;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** JSON files that may come from anywhere: read strictly, and bounded in size and depth. */
public final class Json {
  /** A limit in bytes for settings and headers, whose tree fits in a small heap. */
  public static final int SMALL = 4 << 20;

  private static final int LARGE = 64 << 20;
  private static final int MAX_DEPTH = 64;
  // A tree's memory goes by its tokens, and "[]," packs two of them into three bytes.
  private static final int LIMIT_BYTES_PER_TOKEN = 16;

  private static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Reads a file that may hold a large vocabulary. */
  public static JsonNode read(Path file) {
    return read(file, LARGE);
  }

  public static JsonNode read(Path file, int maxBytes) {
    return read(file, maxBytes, Json::tree);
  }

  /** Makes a value of all that a parser gives. */
  public interface Binder<T> {
    T bind(JsonParser parser) throws IOException;
  }

  public static <T> T read(Path file, int maxBytes, Binder<T> binder) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException(file + ": there is no such file. Check the path.");
    }
    try (InputStream in = Files.newInputStream(file)) {
      if (Files.size(file) > maxBytes) {
        throw new InvalidInputException(
            file
                + ": larger than the limit of "
                + (maxBytes >> 20)
                + " MiB. Is it the right file?");
      }
      return parse(in, maxBytes, binder);
    } catch (JsonProcessingException | CharConversionException e) {
      throw new InvalidInputException(
          file + line(e) + ": not valid JSON (" + reason(e) + "). Mend or replace the file.", e);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file + ": " + e, e);
    }
  }

  /** Reads one value, with no repeated key and nothing after it. */
  public static JsonNode parse(InputStream in, int maxBytes) throws IOException {
    return parse(in, maxBytes, Json::tree);
  }

  private static JsonNode tree(JsonParser parser) throws IOException {
    return MAPPER.readValue(parser, JsonNode.class);
  }

  private static <T> T parse(InputStream in, int maxBytes, Binder<T> binder) throws IOException {
    StreamReadConstraints limits =
        StreamReadConstraints.builder()
            .maxDocumentLength(maxBytes)
            .maxTokenCount(maxBytes / LIMIT_BYTES_PER_TOKEN)
            .maxNestingDepth(MAX_DEPTH)
            .build();
    JsonFactory factory =
        JsonFactory.builder()
            .streamReadConstraints(limits)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();
    try (JsonParser parser = factory.createParser(in)) {
      return binder.bind(parser);
    }
  }

  /** Why {@link #parse} failed, without the parser's advice to programmers. */
  public static String reason(IOException failure) {
    String message =
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : String.valueOf(failure.getMessage());
    return message
        .replaceAll(", from `[^`]*`|: enable `.*| \\((not recognized as one|bound as).*", "")
        .replaceAll("(?s) \\([^(]*\\[Source.*", "");
  }

  /** Writes indented UTF-8, and returns once it is on the disk. */
  public static void write(Path file, JsonNode value) {
    try {
      Files.writeString(
          file,
          value.toPrettyString().replace("\r\n", "\n") + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.SYNC);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file + ": " + e.getMessage(), e);
    }
  }

  private static String line(IOException failure) {
    JsonLocation place =
        failure instanceof JsonProcessingException json ? json.getLocation() : null;
    return place == null || place.getLineNr() < 1 ? "" : ":" + place.getLineNr();
  }
}
