package dev.stemma.transformer.internal.tokenizer;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Numbers added tokens: each has its id in the model's vocabulary, or else the next free one. */
final class AddedVocabulary {
  private final Vocabulary vocabulary;
  private final Map<String, Integer> newIds = new HashMap<>();
  private final Map<Integer, AddedToken> tokens = new TreeMap<>();
  private boolean splitsSpecials;
  private @Nullable String mask;

  AddedVocabulary(Vocabulary vocabulary) {
    this.vocabulary = vocabulary;
  }

  /** Adds a token, or gives it new flags. An empty one is nothing to find, and takes no id. */
  void add(AddedToken token) {
    if (token.content().isEmpty()) {
      return;
    }
    if (id(token.content()) == Vocabulary.NONE) {
      newIds.put(token.content(), size());
    }
    tokens.put(id(token.content()), token);
  }

  /** The id of an added token or of one of the model's pieces, or {@link Vocabulary#NONE}. */
  int id(String content) {
    return newIds.getOrDefault(content, vocabulary.id(content));
  }

  String piece(int id) {
    AddedToken token = tokens.get(id);
    return token == null ? vocabulary.piece(id) : token.content();
  }

  boolean isSpecial(int id) {
    AddedToken token = tokens.get(id);
    return token != null && token.special();
  }

  /** Says which piece stands for a hidden word. */
  void setMask(String piece) {
    mask = piece;
  }

  /** The piece that the settings name, or else the one of the usual spelling. */
  int maskId() {
    return mask != null ? id(mask) : Math.max(id("[MASK]"), id("<mask>"));
  }

  /** Makes text that spells a special token ordinary text. */
  void splitSpecials() {
    splitsSpecials = true;
  }

  boolean splitsSpecials() {
    return splitsSpecials;
  }

  int size() {
    return vocabulary.size() + newIds.size();
  }

  /** The tokens by id. */
  Map<Integer, AddedToken> tokens() {
    return Collections.unmodifiableMap(tokens);
  }
}
