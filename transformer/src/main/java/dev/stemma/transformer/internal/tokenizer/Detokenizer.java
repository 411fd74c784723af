package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Joins pieces into text, as the decoders of the tokenizers library do. */
interface Detokenizer {
  Detokenizer BYTE_LEVEL = ByteLevel::decode;

  String decode(List<String> pieces);

  /** A piece that does not continue a word gets a space before it. */
  static Detokenizer wordPiece(String continuation, boolean tidies) {
    return eachPiece(
        (piece, first) -> {
          String spaced =
              piece.startsWith(continuation) ? piece.substring(continuation.length()) : " " + piece;
          String text = first ? piece : spaced;
          return tidies ? tidy(text) : text;
        });
  }

  /** Markers become spaces, but for those that the tokenizer put before the text. */
  static Detokenizer metaspace(String marker, boolean prepends) {
    return eachPiece((piece, first) -> piece.replace(marker, first && prepends ? "" : " "));
  }

  /** That of tokenizer.json. An unknown one is refused only when used, as encoding needs none. */
  static Detokenizer of(JsonNode spec) {
    String type = spec.path("type").asText();
    return switch (type) {
      case "" -> pieces -> String.join(" ", pieces);
      case "ByteLevel" -> BYTE_LEVEL;
      case "WordPiece" ->
          wordPiece(
              spec.path("prefix").asText(WordPiece.CONTINUATION),
              spec.path("cleanup").asBoolean(true));
      case "Metaspace" ->
          metaspace(
              spec.path("replacement").asText("▁"),
              spec.path("add_prefix_space").asBoolean(true)
                  && !spec.path("prepend_scheme").asText().equals("never"));
      default ->
          _ -> {
            throw FileFault.unsupported(
                "the decoder " + FileFault.quote(type), "ByteLevel, Metaspace or WordPiece there");
          };
    };
  }

  /** This decoder, and then transformers' {@code clean_up_tokenization_spaces}. */
  default Detokenizer tidied() {
    return pieces -> tidy(decode(pieces));
  }

  private static String tidy(String text) {
    String result = text;
    for (String loose :
        List.of(" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")) {
      result = result.replace(loose, loose.strip());
    }
    return result;
  }

  /** What one piece adds to the text. */
  interface Spelling {
    String of(String piece, boolean first);
  }

  private static Detokenizer eachPiece(Spelling spelling) {
    return pieces ->
        IntStream.range(0, pieces.size())
            .mapToObj(i -> spelling.of(pieces.get(i), i == 0))
            .collect(Collectors.joining());
  }
}
