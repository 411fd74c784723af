package dev.stemma.cli.internal.serve;

import dev.stemma.parser.InputFormat;
import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Span;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ties tokens to their text as UDPipe does in MISC: the white space round each, and its range in
 * code points where ours is in UTF-16 units.
 */
final class SpacedText implements Source {
  private static final String NO_SPACE = "SpaceAfter=No";
  private static final String PLAIN = " \t\r\n|\\";
  private static final String ESCAPED = "strnp\\";
  private static final Pattern SPACE = Pattern.compile("\\p{IsWhite_Space}+");
  private static final Pattern SPECIAL = Pattern.compile("[|\\\\\\p{IsWhite_Space}\\p{Cc}\uFEFF]");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:([strnp\\\\])|u(\\p{XDigit}{4}))");

  /**
   * What is recorded.
   *
   * @param markEnd whether a last token with nothing after it says so, which {@code stemma parse}
   *     does not
   */
  record Options(boolean spaces, boolean ranges, boolean markEnd) {}

  private final String text;
  private final Options options;

  private final Source sentences;
  private final Matcher space;
  private int done;
  private int codePointsDone;

  SpacedText(String text, InputFormat format, Options options, ServedModel model) {
    this.text = text;
    this.options = options;
    this.space = SPACE.matcher(text);
    this.sentences = Source.of(text, format, true, model);
  }

  /** A token as it stood in its text, with the spaces round it. */
  static String original(SurfaceToken token) {
    return value(token.misc(), "SpacesBefore=", "")
        + value(token.misc(), "SpacesInToken=", token.form())
        + value(token.misc(), "SpacesAfter=", token.hasSpaceAfter() ? " " : "");
  }

  @Override
  public @Nullable Sentence next() {
    Sentence sentence = sentences.next();
    if (sentence == null) {
      return null;
    }
    List<Word> words = new ArrayList<>();
    List<MultiwordToken> ranges = new ArrayList<>();
    for (SurfaceToken token : SurfaceToken.of(sentence)) {
      int id = words.size() + 1;
      String misc = misc(token, sentence.span(token.words().getFirst()).orElseThrow());
      if (token.words().size() == 1) {
        words.add(new Word(id, token.form(), "_", "_", "_", "_", Word.NO_HEAD, "_", "_", misc));
      } else {
        words.addAll(token.words());
        ranges.add(new MultiwordToken(id, words.size(), token.form(), "_", misc));
      }
    }
    return new Sentence(sentence.comments(), words, ranges, List.of());
  }

  private String misc(SurfaceToken token, Span span) {
    String before = advance((int) span.start());
    int start = codePointsDone;
    String written = advance((int) span.end());
    int end = codePointsDone;
    space.region(done, text.length());
    String after = advance(space.lookingAt() ? space.end() : done);
    StringJoiner misc = new StringJoiner("|").setEmptyValue("_");
    if (!token.hasSpaceAfter() || (options.markEnd && after.isEmpty())) {
      misc.add(NO_SPACE);
    }
    if (options.spaces && !after.isEmpty() && !after.equals(" ")) {
      misc.add("SpacesAfter=" + escaped(after));
    }
    if (options.spaces && !before.isEmpty()) {
      misc.add("SpacesBefore=" + escaped(before));
    }
    if (options.spaces && !written.equals(token.form())) {
      misc.add("SpacesInToken=" + escaped(written));
    }
    if (options.ranges) {
      misc.add("TokenRange=" + start + ":" + end);
    }
    return misc.toString();
  }

  private String advance(int to) {
    String passed = text.substring(done, to);
    done = to;
    codePointsDone += passed.codePointCount(0, passed.length());
    return passed;
  }

  private static String escaped(String plain) {
    return SPECIAL
        .matcher(plain)
        .replaceAll(
            found -> {
              char c = found.group().charAt(0);
              int known = PLAIN.indexOf(c);
              return Matcher.quoteReplacement(
                  known < 0 ? "\\u%04X".formatted((int) c) : "\\" + ESCAPED.charAt(known));
            });
  }

  private static String value(String misc, String key, String otherwise) {
    return Stream.of(misc.split("\\|", -1))
        .filter(item -> item.startsWith(key))
        .findFirst()
        .map(item -> unescaped(item.substring(key.length())))
        .orElse(otherwise);
  }

  private static String unescaped(String escaped) {
    return ESCAPE
        .matcher(escaped)
        .replaceAll(
            found -> {
              int c =
                  found.group(1) == null
                      ? HexFormat.fromHexDigits(found.group(2))
                      : PLAIN.charAt(ESCAPED.indexOf(found.group(1)));
              return Matcher.quoteReplacement(Character.toString(c));
            });
  }
}
