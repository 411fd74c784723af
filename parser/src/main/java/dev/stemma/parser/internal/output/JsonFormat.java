package dev.stemma.parser.internal.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.EmptyNode;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Rejected;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.segment.Misc;
import dev.stemma.tensor.internal.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes each sentence as one line of JSON. A column with no value is null. */
public final class JsonFormat implements Format {
  private static final String ABSENT = "_";

  /** JSON allows these in a string, but some readers would end the line there. */
  private static final Pattern BREAK_OR_CONTROL = Pattern.compile("[\\x7F-\\x9F\\u2028\\u2029]");

  private final Consumer<String> out;
  private DocumentHeader document = DocumentHeader.NONE;

  public JsonFormat(Consumer<String> out) {
    this.out = out;
  }

  @Override
  public void write(Sentence sentence) {
    prepare(sentence).run();
  }

  @Override
  public Runnable prepare(Sentence sentence) {
    String body = text(body(sentence));
    return () -> {
      String head = text(head(sentence));
      out.accept(head.substring(0, head.length() - 1) + "," + body.substring(1) + "\n");
    };
  }

  /** The fields up to the last that depends on the sentences before. */
  private ObjectNode head(Sentence sentence) {
    document = document.at(sentence);
    ObjectNode json =
        Json.object()
            .put("id", sentence.comment("sent_id").orElse(null))
            .put("text", sentence.text())
            .put("docId", document.id().isEmpty() ? null : document.id())
            .put("lang", sentence.comment("lang").orElse(null));
    if (!document.meta().isEmpty()) {
      document.meta().forEach(json.putObject("meta")::put);
    }
    return json;
  }

  private static ObjectNode body(Sentence sentence) {
    ObjectNode json = Json.object();
    List<SurfaceToken> surface = SurfaceToken.of(sentence);
    Misc.span(surface.getFirst().misc()).ifPresent(span -> json.put("start", span.start()));
    Misc.span(surface.getLast().misc()).ifPresent(span -> json.put("end", span.end()));
    sentence.comments().forEach(json.putArray("comments")::add);
    ArrayNode tokens = json.putArray("tokens");
    ArrayNode words = json.putArray("words");
    Map<Integer, MultiwordToken> ranges =
        sentence.multiwordTokens().stream()
            .collect(Collectors.toMap(MultiwordToken::first, range -> range));
    for (SurfaceToken token : surface) {
      tokens.add(token(token, ranges.get(token.words().getFirst().id())));
      token.words().forEach(word -> words.add(word(word, token)));
    }
    ArrayNode emptyNodes = json.putArray("emptyNodes");
    sentence.emptyNodes().forEach(node -> emptyNodes.add(emptyNode(node)));
    return json;
  }

  @Override
  public void write(Rejected refused) {
    ObjectNode json =
        Json.object()
            .put("error", refused.message())
            .put("continues", refused.continuation())
            .put("conllu", refused.toConllu());
    out.accept(text(json) + "\n");
  }

  private static String text(ObjectNode json) {
    return BREAK_OR_CONTROL
        .matcher(json.toString())
        .replaceAll(match -> "\\\\u%04X".formatted((int) match.group().charAt(0)));
  }

  private static ObjectNode token(SurfaceToken token, @Nullable MultiwordToken range) {
    ObjectNode json = Json.object().put("form", token.form());
    ArrayNode ids = json.putArray("words");
    token.words().forEach(word -> ids.add(word.id()));
    json.put("spaceAfter", token.hasSpaceAfter());
    if (range != null) {
      json.put("feats", value(range.features())).put("misc", misc(range.misc(), "TokenRange="));
    }
    return withSpan(json, token);
  }

  private static ObjectNode word(Word word, SurfaceToken token) {
    ObjectNode json =
        Json.object()
            .put("id", word.id())
            .put("form", word.form())
            .put("lemma", word.form().equals(ABSENT) ? word.lemma() : value(word.lemma()))
            .put("upos", value(word.upos()))
            .put("xpos", value(word.xpos()))
            .put("feats", value(word.features()))
            .put("head", word.head() == Word.NO_HEAD ? null : Integer.valueOf(word.head()))
            .put("deprel", value(word.relation()));
    putArcs(json, word.dependencies());
    Confidence confidence = Confidence.of(word);
    if (confidence == null) {
      json.put("misc", misc(word.misc(), "TokenRange="));
    } else {
      json.put("misc", misc(word.misc(), "TokenRange=", "HeadProb=", "LabelProb="))
          .put("headProb", confidence.head())
          .put("labelProb", confidence.label());
    }
    return withSpan(json, token);
  }

  private static ObjectNode emptyNode(EmptyNode node) {
    ObjectNode json =
        Json.object()
            .put("id", node.after() + "." + node.index())
            .put("form", value(node.form()))
            .put("lemma", value(node.lemma()))
            .put("upos", value(node.upos()))
            .put("xpos", value(node.xpos()))
            .put("feats", value(node.features()));
    putArcs(json, node.dependencies());
    return json.put("misc", value(node.misc()));
  }

  /** Heads are strings, since the empty node 3.10 is not 3.1. */
  private static void putArcs(ObjectNode json, String column) {
    ArrayNode arcs = json.putArray("deps");
    if (!column.equals(ABSENT)) {
      for (String item : column.split("\\|", -1)) {
        String[] parts = item.split(":", 2);
        arcs.addObject().put("head", parts[0]).put("deprel", parts.length > 1 ? parts[1] : null);
      }
    }
  }

  private static ObjectNode withSpan(ObjectNode json, SurfaceToken token) {
    Misc.span(token.misc()).ifPresent(at -> json.put("start", at.start()).put("end", at.end()));
    return json;
  }

  /** Without the items that have fields of their own. */
  private static @Nullable String misc(String column, String... moved) {
    String rest =
        Stream.of(column.split("\\|", -1))
            .filter(item -> Stream.of(moved).noneMatch(item::startsWith))
            .collect(Collectors.joining("|"));
    return rest.isEmpty() ? null : value(rest);
  }

  private static @Nullable String value(String column) {
    return column.equals(ABSENT) ? null : column;
  }
}
