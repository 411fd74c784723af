package dev.stemma.cli.internal.serve;

import java.io.ByteArrayOutputStream;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.io.Content;
import org.jspecify.annotations.Nullable;

/**
 * A request's parameters, from its query and then its body. Unlike the servlet's own, they include
 * uploaded files, and bytes that are not UTF-8 are refused rather than replaced.
 */
final class Form {
  private static final Set<String> NAMES =
      Set.of("data", "model", "tokenizer", "tagger", "parser", "input", "output");
  private static final Pattern PAIR = Pattern.compile("([^&=]+)=?([^&]*)");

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
      case "multipart/form-data" -> addParts(MultiPart.extractBoundary(type), body);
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
    return Pattern.compile(";")
        .splitAsStream(list)
        .map(option -> option.split("=", 2)[0].strip())
        .collect(Collectors.toSet());
  }

  /** Latin-1 carries the bytes through the decoder unchanged. */
  private void addUrlEncoded(byte[] encoded) {
    Matcher pair = PAIR.matcher(new String(encoded, StandardCharsets.ISO_8859_1));
    while (pair.find()) {
      String bytes;
      try {
        bytes = URLDecoder.decode(pair.group(2), StandardCharsets.ISO_8859_1);
      } catch (IllegalArgumentException _) {
        throw new Refusal("A parameter has a '%' that starts no escape. Write it as %25.");
      }
      add(pair.group(1), bytes.getBytes(StandardCharsets.ISO_8859_1));
    }
  }

  private void addParts(@Nullable String boundary, byte[] body) {
    Parts parts = new Parts();
    if (boundary != null && !boundary.isEmpty()) {
      new MultiPart.Parser(boundary, parts).parse(Content.Chunk.from(ByteBuffer.wrap(body), true));
    }
    if (!parts.complete) {
      throw new Refusal("The multipart form is malformed. Check its boundary and its last line.");
    }
    parts.contents.forEach(this::add);
  }

  private void add(String name, byte[] value) {
    if (NAMES.contains(name)) {
      try {
        values.put(
            name, StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString());
      } catch (CharacterCodingException _) {
        throw new Refusal("The parameter '" + name + "' is not valid UTF-8. Convert it to UTF-8.");
      }
    }
  }

  private static final class Parts extends MultiPart.AbstractPartsListener {
    private final Map<String, byte[]> contents = new HashMap<>();
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();
    private boolean complete;

    @Override
    public void onPartContent(Content.Chunk chunk) {
      byte[] bytes = new byte[chunk.remaining()];
      chunk.getByteBuffer().slice().get(bytes);
      content.writeBytes(bytes);
    }

    @Override
    public void onPart(@Nullable String name, @Nullable String fileName, HttpFields headers) {
      contents.put(Objects.requireNonNullElse(name, ""), content.toByteArray());
      content.reset();
    }

    @Override
    public void onComplete() {
      complete = true;
    }
  }
}
