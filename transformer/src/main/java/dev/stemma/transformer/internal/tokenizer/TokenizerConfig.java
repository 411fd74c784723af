package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the small JSON files beside a vocabulary say: the family, its switches, and the special and
 * added tokens. Each file is optional.
 */
final class TokenizerConfig {
  /** In the order in which transformers numbers those that the vocabulary lacks. */
  static final List<String> ROLES =
      List.of(
          "bos_token",
          "eos_token",
          "unk_token",
          "sep_token",
          "pad_token",
          "cls_token",
          "mask_token");

  private static final String SETTINGS = "tokenizer_config.json";
  private static final String SPECIALS = "special_tokens_map.json";
  private static final String ADDED = "added_tokens.json";
  private static final List<String> FLAGS =
      List.of(
          "do_lower_case",
          "strip_accents",
          "tokenize_chinese_chars",
          "add_prefix_space",
          "trim_offsets",
          "clean_up_tokenization_spaces",
          "split_special_tokens");

  private final Map<String, Boolean> flags = new HashMap<>();
  private final Map<String, AddedToken> byRole = new LinkedHashMap<>();
  private final List<AddedToken> extraSpecials = new ArrayList<>();
  private final Map<Integer, AddedToken> byId = new TreeMap<>();
  private final boolean bare;
  private @Nullable String familyName;
  private boolean listsAddedTokens;

  /** Settings with no file. */
  TokenizerConfig() {
    bare = false;
  }

  /** A vocabulary is {@code bare} if there is no tokenizer.json. */
  TokenizerConfig(Path folder, boolean bare) {
    this.bare = bare;
    readIfPresent(folder.resolve(SETTINGS), this::readConfig);
    if (!listsAddedTokens) { // The two files that the list has replaced.
      readIfPresent(folder.resolve(SPECIALS), this::readSpecials);
      readIfPresent(folder.resolve(ADDED), this::readAddedTokens);
    }
    if (familyName == null) {
      readIfPresent(
          folder.resolve("config.json"), json -> nameFamily(json, "tokenizer_class", "model_type"));
    }
  }

  /** Those of the files that the folder has. transformers needs them beside tokenizer.json too. */
  static List<Path> files(Path folder) {
    return Stream.of(SETTINGS, SPECIALS, ADDED)
        .map(folder::resolve)
        .filter(Files::isRegularFile)
        .toList();
  }

  private static void readIfPresent(Path file, Consumer<JsonNode> reader) {
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      TokenizerFile.read(
          file,
          () -> {
            reader.accept(JsonFile.read(file, Map.of()));
            return file;
          });
    }
  }

  private void readConfig(JsonNode config) {
    nameFamily(config, "tokenizer_class");
    if (bare) { // Only transformers' old Python tokenizers knew these.
      JsonFile.requireOff(config, "", "never_split", "keep_accents", "sp_model_kwargs");
      for (String option : List.of("do_basic_tokenize", "remove_space")) {
        if (!JsonFile.flag(config, option, true)) {
          throw FileFault.unsupported(option + "=false", "that option on");
        }
      }
    }
    FLAGS.stream()
        .filter(config::has)
        .forEach(key -> flags.put(key, JsonFile.flag(config, key, false)));
    readSpecials(config);
    listsAddedTokens = config.has("added_tokens_decoder");
    for (var token : config.path("added_tokens_decoder").properties()) {
      FileFault.unless(
          token.getKey().matches("[0-9]{1,9}"), "added_tokens_decoder's keys must be ids");
      byId.put(Integer.valueOf(token.getKey()), AddedToken.read(token.getValue(), false));
    }
  }

  private void nameFamily(JsonNode config, String... keys) {
    familyName =
        Stream.of(keys)
            .filter(config::has)
            .map(key -> config.get(key).asText())
            .findFirst()
            .orElse(null);
    if (bare && familyName != null && family() == null) {
      throw FileFault.unsupported(
          "the family " + FileFault.quote(familyName),
          "a tokenizer.json, or the conventions of BERT, DistilBERT, ELECTRA, MPNet, RoBERTa, XLM-R or XLNet");
    }
  }

  private void readSpecials(JsonNode specials) {
    specials.forEachEntry(
        (key, value) -> {
          if (key.equals("additional_special_tokens") || key.equals("extra_special_tokens")) {
            value.forEach(token -> extraSpecials.add(special(token)));
          } else if (ROLES.contains(key)) {
            byRole.put(key, special(value));
          } else if (key.endsWith("_token") && value.isTextual()) {
            extraSpecials.add(special(value));
          }
        });
  }

  private static AddedToken special(JsonNode value) {
    AddedToken token =
        value.isTextual()
            ? AddedToken.plain(value.textValue(), true)
            : AddedToken.read(value, true);
    FileFault.unless(!token.content().isEmpty(), "a special token must not be empty");
    return token.asSpecial();
  }

  private void readAddedTokens(JsonNode ids) {
    Set<String> specials = new HashSet<>();
    byRole.values().forEach(token -> specials.add(token.content()));
    extraSpecials.forEach(token -> specials.add(token.content()));
    ids.forEachEntry(
        (content, id) ->
            byId.put(JsonFile.id(id), AddedToken.plain(content, specials.contains(content))));
  }

  /** The family that the files name, if transformers has a class of its own for it. */
  @Nullable Family family() {
    return familyName == null ? null : Family.named(familyName);
  }

  /** Leaves tokenizer.json to decide, whatever class the files name. */
  void forgetFamily() {
    familyName = null;
  }

  /** Fills the roles that the files leave open. */
  void useDefaultsOf(Family family) {
    for (int i = 0; i < ROLES.size(); i++) {
      byRole.putIfAbsent(ROLES.get(i), AddedToken.plain(family.specials().get(i), true));
    }
    if (family == Family.XLNET && !bare && extraSpecials.isEmpty()) {
      Stream.of("<eop>", "<eod>")
          .forEach(piece -> extraSpecials.add(AddedToken.plain(piece, true)));
    }
  }

  /** Takes tokenizer.json's added tokens, unless the settings have a list of their own. */
  void useAddedTokens(Map<Integer, AddedToken> tokens) {
    if (!listsAddedTokens) {
      byId.putAll(tokens);
    }
  }

  /** transformers tidies spaces if the settings say so, but never after BPE. */
  Detokenizer finish(Detokenizer decoder, Model model) {
    boolean tidies = flag("clean_up_tokenization_spaces", false);
    return tidies && !(model instanceof BytePairEncoding) ? decoder.tidied() : decoder;
  }

  boolean flag(String name, boolean byDefault) {
    return flags.getOrDefault(name, byDefault);
  }

  /** The piece that has one of the {@link #ROLES}. */
  String special(String role) {
    return Objects.requireNonNull(byRole.get(role)).content();
  }

  /** Numbers all added tokens, with a SentencePiece model's controls last. */
  AddedVocabulary addTo(AddedVocabulary added, List<String> controls) {
    Map<String, AddedToken> tokens = new LinkedHashMap<>();
    byId.values().forEach(token -> tokens.put(token.content(), token));
    Stream.of(
            ROLES.stream().map(byRole::get).filter(Objects::nonNull),
            extraSpecials.stream(),
            controls.stream().map(piece -> AddedToken.plain(piece, true)))
        .flatMap(Function.identity())
        .forEach(token -> tokens.merge(token.content(), token, (first, _) -> first.asSpecial()));
    tokens.values().forEach(added::add);
    if (byRole.containsKey("mask_token")) {
      added.setMask(special("mask_token"));
    }
    if (flag("split_special_tokens", false)) {
      added.splitSpecials();
    }
    return added;
  }
}
