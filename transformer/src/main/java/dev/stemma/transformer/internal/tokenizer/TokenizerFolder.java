package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.tensor.internal.Json;
import dev.stemma.transformer.Tokenizer.Rules;
import dev.stemma.transformer.internal.tokenizer.BytePairEncoding.Merge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Loads a folder's tokenizer as transformers does. For a family that it knows, it takes only the
 * vocabulary from tokenizer.json or the older files, and builds the rest from the settings.
 */
public final class TokenizerFolder {
  private static final int MARKER = '▁';
  private static final int FAIRSEQ_UNKNOWN_ID = 3;

  private final Family family;
  private final TokenizerConfig config;
  private final List<Path> files = new ArrayList<>();

  private TokenizerFolder(Family family, TokenizerConfig config, Path vocabulary) {
    this.family = family;
    this.config = config;
    config.useDefaultsOf(family);
    files.add(vocabulary);
  }

  public static Pipeline read(Path folder, Rules rules) {
    Path json = folder.resolve(TokenizerJson.NAME);
    // A dangling link, as in a damaged cache, must not fall through to the other files.
    if (!Files.exists(json, LinkOption.NOFOLLOW_LINKS)) {
      return fromBare(folder);
    }
    var config =
        rules == Rules.JSON_ALONE ? new TokenizerConfig() : new TokenizerConfig(folder, false);
    if (overrulesClass(folder, rules)) {
      config.forgetFamily();
    }
    return TokenizerFile.read(json, () -> fromJson(json, config));
  }

  /** Whether tokenizer.json decides whatever tokenizer_class says, as it does for ModernBERT. */
  public static boolean overrulesClass(Path folder, Rules rules) {
    Path model = folder.resolve("config.json");
    return Files.exists(folder.resolve(TokenizerJson.NAME))
        && switch (rules) {
          case JSON_ALONE -> true;
          case NAMED_CLASS -> false;
          case AUTO ->
              Files.exists(model)
                  && Json.read(model, Json.SMALL).path("model_type").asText().equals("modernbert");
        };
  }

  /** The files that a pipeline was read from, and the settings that belong beside them. */
  public static List<Path> files(Path folder, Pipeline pipeline) {
    return Stream.concat(pipeline.files().stream(), TokenizerConfig.files(folder).stream())
        .toList();
  }

  private static Pipeline fromBare(Path folder) {
    var config = new TokenizerConfig(folder, true);
    Family family = Objects.requireNonNullElseGet(config.family(), () -> Family.ofFiles(folder));
    Path file = family.vocabularyFile(folder);
    return TokenizerFile.read(
        file, () -> new TokenizerFolder(family, config, file).fromVocabulary(file));
  }

  private static Pipeline fromJson(Path file, TokenizerConfig config) throws IOException {
    var json = new TokenizerJson(file);
    config.useAddedTokens(json.addedTokens);
    Family family = config.family();
    if (family == null || !family.modelType().equals(json.modelType())) {
      return json.pipeline(family == null ? config : new TokenizerConfig());
    }
    var builder = new TokenizerFolder(family, config, file);
    return switch (family) {
      case BERT, MPNET -> builder.bert(json.numbered);
      case ROBERTA ->
          builder.roberta(new BytePairEncoding(json.numbered, json.merges, Vocabulary.NONE, false));
      case XLM_ROBERTA -> builder.xlmRoberta(json.scored, json.precompiled(), List.of());
      case XLNET -> builder.xlnet(new Unigram(json.scored, 0), json.precompiled(), List.of());
    };
  }

  private Pipeline fromVocabulary(Path file) throws IOException {
    return switch (family) {
      case BERT, MPNET -> bert(wordPieces(file));
      case ROBERTA -> roberta(bytePairs(file));
      case XLM_ROBERTA -> {
        var source = SentencePieceModel.read(file);
        yield xlmRoberta(fairseqEntries(source), source.normalizers(), source.controls());
      }
      case XLNET -> {
        var source = SentencePieceModel.read(file);
        Model model = new Unigram(source.entries(), source.unknownId());
        yield xlnet(model, source.normalizers(), source.controls());
      }
    };
  }

  private static Vocabulary wordPieces(Path file) throws IOException {
    List<String> pieces = new ArrayList<>();
    LineFile.read(file, pieces::add);
    while (!pieces.isEmpty() && pieces.getLast().isEmpty()) {
      pieces.removeLast();
    }
    return Vocabulary.of(pieces);
  }

  private Pipeline bert(Vocabulary vocabulary) {
    String unknown = config.special("unk_token");
    if (vocabulary.id(unknown) == Vocabulary.NONE) {
      throw FileFault.damaged("the vocabulary lacks its unk_token " + FileFault.quote(unknown));
    }
    Model model =
        new WordPiece(
            vocabulary, vocabulary.id(unknown), WordPiece.CONTINUATION, WordPiece.LONGEST_WORD);
    boolean lowercase = config.flag("do_lower_case", true);
    List<Normalizer> normalizers =
        Normalizer.bert(
            true,
            config.flag("tokenize_chinese_chars", true),
            config.flag("strip_accents", lowercase),
            lowercase);
    Template.Trim trim = Template.Trim.of(family == Family.MPNET, false);
    return pipeline(normalizers, PreTokenizer.BERT, model, List.of(), trim);
  }

  private Model bytePairs(Path file) throws IOException {
    Vocabulary vocabulary = new Vocabulary();
    JsonFile.read(
        file,
        Map.of("", (piece, id) -> vocabulary.put(Objects.requireNonNull(piece), JsonFile.id(id))));
    Path mergesFile = file.resolveSibling("merges.txt");
    files.add(mergesFile);
    return TokenizerFile.read(
        mergesFile,
        () -> new BytePairEncoding(vocabulary, merges(mergesFile), Vocabulary.NONE, false));
  }

  private Pipeline roberta(Model model) {
    boolean addPrefixSpace = config.flag("add_prefix_space", false);
    Template.Trim trim = Template.Trim.of(config.flag("trim_offsets", true), addPrefixSpace);
    return pipeline(
        List.of(), List.of(new ByteLevel(addPrefixSpace, true)), model, List.of(), trim);
  }

  private static List<Merge> merges(Path file) throws IOException {
    List<Merge> merges = new ArrayList<>();
    LineFile.read(
        file,
        line -> {
          if (!line.isEmpty() && !line.startsWith("#version")) {
            merges.add(Merge.parse(line));
          }
        });
    if (merges.isEmpty()) {
      throw FileFault.damaged("the file has no merges");
    }
    return merges;
  }

  /** The ids are fairseq's: four special pieces replace the model's three, and the mask is last. */
  private List<Unigram.Entry> fairseqEntries(SentencePieceModel source) {
    List<Unigram.Entry> entries = new ArrayList<>();
    for (String role : List.of("bos_token", "pad_token", "eos_token", "unk_token")) {
      entries.add(new Unigram.Entry(config.special(role), 0));
    }
    source.entries().stream().skip(3).forEach(entries::add);
    entries.add(new Unigram.Entry(config.special("mask_token"), 0));
    return entries;
  }

  private Pipeline xlmRoberta(
      List<Unigram.Entry> entries, List<Normalizer> precompiled, List<String> controls) {
    return pipeline(
        precompiled,
        markedWords(config.flag("add_prefix_space", true)),
        new Unigram(entries, FAIRSEQ_UNKNOWN_ID),
        controls,
        Template.Trim.NONE);
  }

  private Pipeline xlnet(Model model, List<Normalizer> precompiled, List<String> controls) {
    List<Normalizer> normalizers = new ArrayList<>();
    normalizers.add(new Normalizer.Replace("``", "\""));
    normalizers.add(new Normalizer.Replace("''", "\""));
    normalizers.add(UnicodeForm.NFKD);
    normalizers.add(Normalizer.STRIP_ACCENTS);
    if (config.flag("do_lower_case", false)) {
      normalizers.add(Normalizer.LOWERCASE);
    }
    normalizers.addAll(precompiled);
    return pipeline(normalizers, markedWords(true), model, controls, Template.Trim.NONE);
  }

  private static List<PreTokenizer> markedWords(boolean addPrefixSpace) {
    var prepend = addPrefixSpace ? Metaspace.Prepend.ALWAYS : Metaspace.Prepend.NEVER;
    return List.of(PreTokenizer.WHITESPACE, new Metaspace(MARKER, prepend, true));
  }

  private Pipeline pipeline(
      List<Normalizer> normalizers,
      List<PreTokenizer> preTokenizers,
      Model model,
      List<String> controls,
      Template.Trim trim) {
    var added = config.addTo(new AddedVocabulary(model.vocabulary()), controls);
    Template template = family.template(role -> added.id(config.special(role)), trim);
    Detokenizer decoder =
        switch (family) {
          case BERT, MPNET -> Detokenizer.wordPiece(WordPiece.CONTINUATION, true);
          case ROBERTA -> Detokenizer.BYTE_LEVEL;
          case XLM_ROBERTA -> Detokenizer.metaspace("▁", config.flag("add_prefix_space", true));
          case XLNET -> Detokenizer.metaspace("▁", true);
        };
    return new Pipeline(
        files, normalizers, preTokenizers, model, added, template, config.finish(decoder, model));
  }
}
