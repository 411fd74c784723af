package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A piece that is found in the text as a whole, before the model sees it.
 *
 * @param special whether it is a signal to the encoder, such as [SEP], and not a word
 * @param normalized whether it is looked for after normalisation
 * @param singleWord whether it counts only with no letter or digit beside it
 * @param leftStrip whether it takes the whitespace before it
 * @param rightStrip whether it takes the whitespace after it
 */
record AddedToken(
    String content,
    boolean special,
    boolean normalized,
    boolean singleWord,
    boolean leftStrip,
    boolean rightStrip) {

  AddedToken {
    if (content.length() > Vocabulary.MAX_PIECE_LENGTH) {
      throw FileFault.tooLarge("an added token", Vocabulary.MAX_PIECE_LENGTH, "characters");
    }
  }

  AddedToken asSpecial() {
    return new AddedToken(content, true, normalized, singleWord, leftStrip, rightStrip);
  }

  static AddedToken plain(String content, boolean special) {
    return new AddedToken(content, special, !special, false, false, false);
  }

  /** Reads an object with the content and its flags. */
  static AddedToken read(JsonNode token, boolean specialByDefault) {
    FileFault.unless(token.path("content").isTextual(), "each added token must have its content");
    boolean special = JsonFile.flag(token, "special", specialByDefault);
    return new AddedToken(
        token.get("content").textValue(),
        special,
        JsonFile.flag(token, "normalized", !special),
        JsonFile.flag(token, "single_word", false),
        JsonFile.flag(token, "lstrip", false),
        JsonFile.flag(token, "rstrip", false));
  }
}
