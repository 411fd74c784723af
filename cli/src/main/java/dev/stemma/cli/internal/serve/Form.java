package dev.stemma.cli.internal.serve;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.http.MultiPartConfig;
import org.eclipse.jetty.http.MultiPartFormData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.Attributes;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/**
 * A request's parameters, from its query and then its body, by Jetty's parsers. Javalin's own would
 * replace bytes that are not UTF-8, where these refuse them.
 */
final class Form {
  private static final int MOST_PARAMETERS = 1_000;
  private static final MultiPartConfig IN_MEMORY =
      new MultiPartConfig.Builder()
          .maxParts(MOST_PARAMETERS)
          .maxMemoryPartSize(Long.MAX_VALUE)
          .build();

  private final Map<String, String> values = new HashMap<>();

  Form(@Nullable String query, @Nullable String contentType, byte[] body) {
    if (query != null) {
      addUrlEncoded(query.getBytes(StandardCharsets.UTF_8));
    }
    if (body.length == 0) {
      return;
    }
    String type = Objects.requireNonNullElse(contentType, "");
    switch (type.split(";", 2)[0].strip().toLowerCase(Locale.ROOT)) {
      case "application/x-www-form-urlencoded", "" -> addUrlEncoded(body);
      case "multipart/form-data" -> addParts(type, body);
      default ->
          throw new Refusal(
              "The body is not a form. Send it as application/x-www-form-urlencoded or multipart/form-data.");
    }
  }

  @Nullable String get(String name) {
    return values.get(name);
  }

  /** An empty value counts as none. */
  String get(String name, String otherwise) {
    String value = values.getOrDefault(name, "");
    return value.isEmpty() ? otherwise : value;
  }

  String data() {
    String data = values.get("data");
    if (data == null) {
      throw new Refusal("The parameter 'data' is missing. Put the input in it.");
    }
    return data;
  }

  /** The names in a list such as {@code ranges;presegmented=1}. */
  static Set<String> options(String list) {
    return Stream.of(list.split(";", -1))
        .map(option -> option.split("=", 2)[0].strip())
        .collect(Collectors.toSet());
  }

  private void addUrlEncoded(byte[] encoded) {
    Fields fields = new Fields(true);
    try {
      UrlEncoded.decodeUtf8To(new ByteArrayInputStream(encoded), fields, -1, MOST_PARAMETERS);
    } catch (IOException | IllegalArgumentException | IllegalStateException _) {
      throw new Refusal(
          "The form is not valid UTF-8, has over 1,000 parameters, or has a '%' that starts no escape. Write it as %25.");
    }
    fields.forEach(field -> values.put(field.getName(), field.getValues().getLast()));
  }

  private void addParts(String type, byte[] body) {
    Content.Source content = Content.Source.from(ByteBuffer.wrap(body));
    try (var parts =
        MultiPartFormData.getParts(content, new Attributes.Mapped(), type, IN_MEMORY)) {
      for (MultiPart.Part part : parts) {
        ByteBuffer bytes = Content.Source.asByteBuffer(part.getContentSource());
        values.put(part.getName(), StandardCharsets.UTF_8.newDecoder().decode(bytes).toString());
      }
    } catch (CharacterCodingException _) {
      throw new Refusal("A part of the form is not valid UTF-8. Convert it to UTF-8.");
    } catch (IOException | RuntimeException _) {
      throw new Refusal("The multipart form is malformed. Check its boundary and its last line.");
    }
  }
}
