package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import dev.stemma.transformer.internal.tokenizer.Template.Slot;
import dev.stemma.transformer.internal.tokenizer.Template.Trim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The steps of tokenizer.json. Each record has the name and the options that it has there. */
final class Components {
  private static final int MAX_STEPS = 32;

  private Components() {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  sealed interface NormalizerSpec {
    record Sequence(@JsonProperty(required = true) List<NormalizerSpec> normalizers)
        implements NormalizerSpec {}

    record BertNormalizer(
        @Nullable Boolean cleanText,
        @Nullable Boolean handleChineseChars,
        @Nullable Boolean stripAccents,
        @Nullable Boolean lowercase)
        implements NormalizerSpec {}

    record NFC() implements NormalizerSpec {}

    record NFD() implements NormalizerSpec {}

    record NFKC() implements NormalizerSpec {}

    record NFKD() implements NormalizerSpec {}

    record Lowercase() implements NormalizerSpec {}

    record StripAccents() implements NormalizerSpec {}

    record Strip(@Nullable Boolean stripLeft, @Nullable Boolean stripRight)
        implements NormalizerSpec {}

    record Replace(
        @JsonProperty(required = true) Map<String, String> pattern,
        @JsonProperty(required = true) String content)
        implements NormalizerSpec {}

    record Precompiled(@JsonProperty(required = true) String precompiledCharsmap)
        implements NormalizerSpec {}
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  sealed interface PreTokenizerSpec {
    record Sequence(@JsonProperty(required = true) List<PreTokenizerSpec> pretokenizers)
        implements PreTokenizerSpec {}

    record BertPreTokenizer() implements PreTokenizerSpec {}

    record WhitespaceSplit() implements PreTokenizerSpec {}

    @JsonIgnoreProperties("trim_offsets")
    record ByteLevel(@Nullable Boolean addPrefixSpace, @Nullable Boolean useRegex)
        implements PreTokenizerSpec {}

    @JsonIgnoreProperties("str_rep")
    record Metaspace(
        @JsonProperty(required = true) String replacement,
        @Nullable Boolean addPrefixSpace,
        @Nullable String prependScheme,
        @Nullable Boolean split)
        implements PreTokenizerSpec {}
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  sealed interface PostProcessorSpec {
    record Sequence(@JsonProperty(required = true) List<PostProcessorSpec> processors)
        implements PostProcessorSpec {}

    record TemplateProcessing(
        @JsonProperty(required = true) JsonNode single,
        @Nullable JsonNode pair,
        @JsonProperty(required = true) JsonNode specialTokens)
        implements PostProcessorSpec {}

    record BertProcessing(
        @JsonProperty(required = true) JsonNode cls, @JsonProperty(required = true) JsonNode sep)
        implements PostProcessorSpec {}

    record RobertaProcessing(
        @JsonProperty(required = true) JsonNode cls,
        @JsonProperty(required = true) JsonNode sep,
        @Nullable Boolean trimOffsets,
        @Nullable Boolean addPrefixSpace)
        implements PostProcessorSpec {}

    @JsonIgnoreProperties("use_regex")
    record ByteLevel(@Nullable Boolean trimOffsets, @Nullable Boolean addPrefixSpace)
        implements PostProcessorSpec {}
  }

  static List<Normalizer> normalizers(@Nullable NormalizerSpec spec) {
    return switch (spec) {
      case null -> List.of();
      case NormalizerSpec.Sequence s -> all(s.normalizers(), Components::normalizers);
      case NormalizerSpec.BertNormalizer(var clean, var chinese, var accents, var lower) ->
          Normalizer.bert(on(clean), on(chinese), on(accents == null ? lower : accents), on(lower));
      case NormalizerSpec.NFC() -> List.of(UnicodeForm.NFC);
      case NormalizerSpec.NFD() -> List.of(UnicodeForm.NFD);
      case NormalizerSpec.NFKC() -> List.of(UnicodeForm.NFKC);
      case NormalizerSpec.NFKD() -> List.of(UnicodeForm.NFKD);
      case NormalizerSpec.Lowercase() -> List.of(Normalizer.LOWERCASE);
      case NormalizerSpec.StripAccents() -> List.of(Normalizer.STRIP_ACCENTS);
      case NormalizerSpec.Strip s ->
          List.of(new Normalizer.Strip(on(s.stripLeft()), on(s.stripRight())));
      case NormalizerSpec.Replace s -> List.of(replace(s.pattern(), s.content()));
      case NormalizerSpec.Precompiled s -> List.of(Precompiled.ofBase64(s.precompiledCharsmap()));
    };
  }

  private static Normalizer replace(Map<String, String> pattern, String content) {
    String literal = pattern.getOrDefault("String", "");
    if (Math.max(literal.length(), content.length()) > Normalizer.MAX_REPLACEMENT) {
      throw FileFault.tooLarge("a string of Replace", Normalizer.MAX_REPLACEMENT, "characters");
    }
    if (!literal.isEmpty()) {
      return new Normalizer.Replace(literal, content);
    }
    // The library's dialect is not Java's, and a free pattern could take exponential time.
    String regex = pattern.getOrDefault("Regex", "");
    Matcher run = Pattern.compile("( |\\\\s)(?:\\+|\\{([1-9]),})").matcher(regex);
    if (!run.matches()) {
      throw FileFault.unsupported(
          "the pattern " + FileFault.quote(regex),
          "a plain string, or a run of spaces like \" {2,}\" or \"\\s+\"");
    }
    IntPredicate space = run.group(1).equals(" ") ? c -> c == ' ' : CharClass::isWhitespace;
    int shortest = run.group(2) == null ? 1 : Integer.parseInt(run.group(2));
    return new Normalizer.ReplaceRuns(space, shortest, content);
  }

  static List<PreTokenizer> preTokenizers(@Nullable PreTokenizerSpec spec) {
    List<PreTokenizer> steps =
        switch (spec) {
          case null -> List.of();
          case PreTokenizerSpec.Sequence s -> all(s.pretokenizers(), Components::preTokenizers);
          case PreTokenizerSpec.BertPreTokenizer() -> PreTokenizer.BERT;
          case PreTokenizerSpec.WhitespaceSplit() -> List.of(PreTokenizer.WHITESPACE);
          case PreTokenizerSpec.ByteLevel s ->
              List.of(new ByteLevel(on(s.addPrefixSpace()), on(s.useRegex())));
          case PreTokenizerSpec.Metaspace s -> List.of(metaspace(s));
        };
    // These two lengthen the text, so a chain of them would do so exponentially.
    if (steps.stream().filter(s -> s instanceof ByteLevel || s instanceof Metaspace).count() > 1) {
      throw FileFault.unsupported(
          "a second ByteLevel or Metaspace in pre_tokenizer", "at most one");
    }
    return steps;
  }

  private static Metaspace metaspace(PreTokenizerSpec.Metaspace spec) {
    String marker = spec.replacement();
    FileFault.unless(marker.codePoints().count() == 1, "replacement must be one character");
    String scheme = Objects.requireNonNullElse(spec.prependScheme(), "always");
    Metaspace.Prepend prepend =
        switch (on(spec.addPrefixSpace()) ? scheme : "never") {
          case "always" -> Metaspace.Prepend.ALWAYS;
          case "first" -> Metaspace.Prepend.FIRST;
          case "never" -> Metaspace.Prepend.NEVER;
          default ->
              throw FileFault.unsupported(
                  "prepend_scheme " + FileFault.quote(scheme), "always, first or never");
        };
    return new Metaspace(marker.codePointAt(0), prepend, on(spec.split()));
  }

  static Template template(@Nullable PostProcessorSpec spec) {
    return switch (spec) {
      case null -> Template.EMPTY;
      case PostProcessorSpec.Sequence s ->
          all(s.processors(), step -> List.of(template(step))).stream()
              .reduce(Template.EMPTY, Template::andThen);
      case PostProcessorSpec.TemplateProcessing s ->
          new Template(
              slots(s.single(), s.specialTokens(), 1),
              s.pair() == null || s.pair().isEmpty()
                  ? Template.EMPTY.pair()
                  : slots(s.pair(), s.specialTokens(), 2),
              Trim.NONE);
      case PostProcessorSpec.BertProcessing s ->
          Family.BERT.template(roles(s.cls(), s.sep()), Trim.NONE);
      case PostProcessorSpec.RobertaProcessing(var cls, var sep, var trim, var space) ->
          Family.ROBERTA.template(roles(cls, sep), Trim.of(on(trim), on(space)));
      case PostProcessorSpec.ByteLevel(var trim, var space) ->
          new Template(
              Template.EMPTY.single(), Template.EMPTY.pair(), Trim.of(on(trim), on(space)));
    };
  }

  private static List<Slot> slots(JsonNode items, JsonNode specialTokens, int texts) {
    List<Slot> slots = new ArrayList<>();
    for (JsonNode item : items) {
      int segment = item.findPath("type_id").asInt();
      if (item.has("Sequence")) {
        slots.add(
            new Slot(
                texts == 2 && item.at("/Sequence/id").asText().equals("B")
                    ? Slot.SECOND
                    : Slot.FIRST,
                segment));
        continue;
      }
      JsonNode ids = specialTokens.path(item.at("/SpecialToken/id").asText()).path("ids");
      FileFault.unless(ids.isArray(), "each special token of the template must have ids");
      ids.forEach(id -> slots.add(new Slot(JsonFile.id(id), segment)));
      if (slots.size() > MAX_STEPS + texts) {
        throw FileFault.tooLarge("the template", MAX_STEPS, "special pieces");
      }
    }
    FileFault.unless(
        slots.stream().filter(slot -> slot.id() < 0).count() == texts,
        "the template must have one Sequence for each text");
    return slots;
  }

  /** Each is a piece and its id. */
  private static ToIntFunction<String> roles(JsonNode cls, JsonNode sep) {
    return role -> JsonFile.id((role.equals("cls_token") ? cls : sep).path(1));
  }

  private static <S, T> List<T> all(List<S> specs, Function<S, List<T>> build) {
    List<T> steps = specs.stream().flatMap(spec -> build.apply(spec).stream()).toList();
    if (steps.size() > MAX_STEPS) {
      throw FileFault.tooLarge("a Sequence", MAX_STEPS, "steps");
    }
    return steps;
  }

  /** An option is on unless the file turns it off. */
  private static boolean on(@Nullable Boolean option) {
    return option == null || option;
  }
}
