package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.transformer.internal.tokenizer.BytePairEncoding.Merge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads tokenizer.json, the tokenizers library's own format, in its old and new spellings. */
final class TokenizerJson {
  static final String NAME = "tokenizer.json";
  private static final int MAX_ADDED_TOKENS = 100_000;

  final Vocabulary numbered = new Vocabulary();
  final List<Unigram.Entry> scored = new ArrayList<>();
  final List<Merge> merges = new ArrayList<>();
  final Map<Integer, AddedToken> addedTokens = new LinkedHashMap<>();
  private final Path file;
  private final JsonNode root;

  // Truncation and padding are the caller's business.
  @JsonIgnoreProperties({"truncation", "padding", "decoder", "added_tokens"})
  private record Spec(
      @Nullable String version,
      Components.@Nullable NormalizerSpec normalizer,
      Components.@Nullable PreTokenizerSpec preTokenizer,
      ModelSpec model,
      Components.@Nullable PostProcessorSpec postProcessor) {}

  @JsonIgnoreProperties({
    "type",
    "vocab",
    "merges",
    "unk_id",
    "dropout",
    "end_of_word_suffix",
    "byte_fallback",
    "ignore_merges"
  })
  private record ModelSpec(
      @Nullable String unkToken,
      @Nullable String continuingSubwordPrefix,
      @Nullable Integer maxInputCharsPerWord,
      boolean fuseUnk) {}

  TokenizerJson(Path file) throws IOException {
    this.file = file;
    root =
        JsonFile.read(
            file,
            Map.of(
                "model.vocab", this::addPiece,
                "model.merges", (_, merge) -> addMerge(merge),
                "added_tokens", (_, token) -> addToken(token)));
    FileFault.unless(
        numbered.size() > 0 || !scored.isEmpty(), "model.vocab must be a table of pieces");
  }

  private void addPiece(@Nullable String key, JsonNode value) {
    if (key != null) {
      numbered.put(key, JsonFile.id(value));
      return;
    }
    FileFault.unless(
        value.path(0).isTextual() && value.path(1).isNumber(), "a piece must have a score");
    scored.add(new Unigram.Entry(value.get(0).textValue(), value.get(1).doubleValue()));
  }

  private void addMerge(JsonNode merge) {
    if (merge.isTextual()) {
      merges.add(Merge.parse(merge.textValue()));
      return;
    }
    FileFault.unless(
        merge.path(0).isTextual() && merge.path(1).isTextual(), "a merge must be two pieces");
    merges.add(new Merge(merge.get(0).textValue(), merge.get(1).textValue()));
  }

  private void addToken(JsonNode token) {
    if (addedTokens.size() == MAX_ADDED_TOKENS) {
      throw FileFault.tooLarge("added_tokens", MAX_ADDED_TOKENS, "entries");
    }
    addedTokens.put(JsonFile.id(token.path("id")), AddedToken.read(token, false));
  }

  /** Old files do not name their model. */
  String modelType() {
    JsonNode model = root.path("model");
    if (model.has("type")) {
      return model.get("type").asText();
    }
    if (model.has("merges")) {
      return "BPE";
    }
    if (!scored.isEmpty()) {
      return "Unigram";
    }
    return model.has("continuing_subword_prefix") ? "WordPiece" : "WordLevel";
  }

  /** SentencePiece's normalisation, if the file has it. */
  List<Normalizer> precompiled() {
    JsonNode charsMap = root.path("normalizer").findPath("precompiled_charsmap");
    return charsMap.isTextual() ? List.of(Precompiled.ofBase64(charsMap.textValue())) : List.of();
  }

  /** The file's own steps, with any further added tokens of the settings. */
  Pipeline pipeline(TokenizerConfig config) throws IOException {
    Spec spec = Binding.bind(root, Spec.class);
    if (spec.version() != null && !spec.version().equals("1.0")) {
      throw FileFault.unsupported("version " + FileFault.quote(spec.version()), "version 1.0");
    }
    Model model = model(spec.model());
    var added = new AddedVocabulary(model.vocabulary());
    addedTokens.values().forEach(added::add);
    return new Pipeline(
        List.of(file),
        Components.normalizers(spec.normalizer()),
        Components.preTokenizers(spec.preTokenizer()),
        model,
        config.addTo(added, List.of()),
        Components.template(spec.postProcessor()),
        config.finish(Detokenizer.of(root.path("decoder")), model));
  }

  private Model model(ModelSpec spec) {
    JsonNode options = root.path("model");
    JsonFile.requireOff(
        options, "model.", "dropout", "end_of_word_suffix", "byte_fallback", "ignore_merges");
    return switch (modelType()) {
      case "WordPiece" ->
          new WordPiece(
              numbered,
              unknownId(spec.unkToken()),
              Objects.requireNonNullElse(spec.continuingSubwordPrefix(), WordPiece.CONTINUATION),
              Objects.requireNonNullElse(spec.maxInputCharsPerWord(), WordPiece.LONGEST_WORD));
      case "BPE" -> {
        JsonFile.requireOff(options, "model.", "continuing_subword_prefix");
        int unknownId = spec.unkToken() == null ? Vocabulary.NONE : unknownId(spec.unkToken());
        yield new BytePairEncoding(numbered, merges, unknownId, spec.fuseUnk());
      }
      case "Unigram" -> new Unigram(scored, JsonFile.id(options.path("unk_id")));
      default ->
          throw FileFault.unsupported(
              "the model " + FileFault.quote(modelType()), "WordPiece, BPE or Unigram");
    };
  }

  private int unknownId(@Nullable String piece) {
    int id = piece == null ? Vocabulary.NONE : numbered.id(piece);
    FileFault.unless(id != Vocabulary.NONE, "model.unk_token must be a piece of the vocabulary");
    return id;
  }
}
