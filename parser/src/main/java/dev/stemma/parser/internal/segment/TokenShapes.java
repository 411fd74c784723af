package dev.stemma.parser.internal.segment;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The shapes that say where tokens end. Each repetition is bounded, or cannot start twice. */
final class TokenShapes {
  private static final Pattern URL =
      Pattern.compile("(?i)(?<![a-z\\d])(?:[a-z]{2,8}://|www\\.|mailto:)[^<>\"`\\p{IsHan}。，、]++");
  private static final Pattern EMAIL_ADDRESS =
      Pattern.compile(
          "(?<![\\w.+%-])[a-zA-Z\\d][\\w.+%-]{0,63}@[a-zA-Z\\d-]{1,63}(?:\\.[a-zA-Z\\d-]{1,63}){1,8}");
  private static final Pattern MENTION =
      Pattern.compile("(?<![\\p{L}\\d@#&])(?:@|#(?=[a-zA-Z]\\w))[a-zA-Z]\\w*+");

  /** A path or a name, and its extension. */
  private static final Pattern FILE_NAME =
      Pattern.compile(
          "(?<![a-zA-Z\\d./~\\\\-])(?:[~.]{0,2}/|\\.)?[a-zA-Z\\d](?:[\\w/\\\\-]|\\.(?!\\.)){0,99}?(?<!\\.)\\.([a-z][a-z\\d]{0,9})(?![\\w]*+[.]?[a-zA-Z\\d])");

  private static final Pattern PATH =
      Pattern.compile("(?<![\\w./~-])(?:~|\\.\\.?)?(?:/[\\w.-]{0,40}\\w){2,20}/?");
  private static final Pattern IDENTIFIER =
      Pattern.compile("(?<![\\p{L}\\d@])[\\p{L}\\d]++(?:_[\\p{L}\\d]++){1,20}+(?![@%])");
  private static final Pattern EMPHASIS_MARK = Pattern.compile("\\*++|_++|`++|~~++");
  private static final Pattern DASH_OR_ELLIPSIS =
      Pattern.compile("(?<=[\\p{L}\\d\"'\\s])(?:--++|\\.\\.\\.++)(?=[\\p{L}\\d\"'\\s])");
  private static final Pattern OPTION =
      Pattern.compile("(?<=[\\s`]|^)(?:--[a-z]++(?:-[a-z]++){0,9}|-[b-hj-z](?=[\\s`]))");
  private static final Pattern DECIMAL = Pattern.compile("(?<![\\d.])\\d++(?:\\.\\d++){1,4}");

  /** Three digits and then four are a telephone number. */
  private static final Pattern RANGE =
      Pattern.compile("(?<![\\w/:-])(?!\\d{3}-\\d{4}|\\d-\\d{4})\\d{1,4}(-)\\d{1,4}(?![\\w/:-])");

  private static final Pattern SYMBOL =
      Pattern.compile(
          "(?<=\\d)\\p{Sc}|(?<!\\p{L})\\p{Sc}(?=\\d)|§++|(?=[\\p{IsExtended_Pictographic}])\\X");
  private static final Pattern DOUBLE_QUOTE = Pattern.compile("\"");
  private static final Pattern SINGLE_QUOTE =
      Pattern.compile("(?<![\\p{L}\\d.,!?'])'(?=[\\p{L}_*\"])|(?<=[^\\s'])('(?![\\p{L}\\d']))");
  private static final Pattern INNER_APOSTROPHE =
      Pattern.compile("(?<!\\p{L})\\p{L}++(?:'\\p{L}++){1,4}");

  private static final Pattern CODE_NAME =
      Pattern.compile("(?<![a-zA-Z\\d])(?:[a-zA-Z]++\\d|[A-Z]*+[a-z]++[A-Z])[a-zA-Z\\d]*+");
  private static final Pattern INNER_HYPHEN = Pattern.compile("(?<=\\p{L})-(?=\\p{L})");

  /** A mark that is not closed within so many characters opened nothing. */
  private static final int LONGEST_SPAN = 400;

  private TokenShapes() {}

  /** The punctuation of the sentence is left out, and a bracket that the address did not open. */
  static void urls(Scan text, Constraints out) {
    for (MatchResult url : text.find(":.", URL)) {
      int end = url.start();
      for (int i = end, depth = 0; i < url.end() && depth >= 0; i++) {
        char c = text.at(i);
        depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        end = depth >= 0 && ".,;:!?'*_([".indexOf(c) < 0 ? i + 1 : end;
      }
      out.token(url.start(), end);
    }
  }

  static void emailAddresses(Scan text, Constraints out) {
    text.find("@", EMAIL_ADDRESS).forEach(address -> out.token(address.start(), address.end()));
  }

  static void mentions(Scan text, Constraints out) {
    text.find("@#", MENTION).forEach(mention -> out.token(mention.start(), mention.end()));
  }

  /** "home.then" lacks a space, and "a.m" is an abbreviation. */
  static void fileNames(Scan text, WordLists words, Constraints out) {
    for (MatchResult name : text.find(".", FILE_NAME)) {
      String extension = name.group(1);
      boolean ordinaryWord =
          words.starters().contains(extension.toLowerCase(Locale.ROOT)) || extension.length() > 5;
      if (!name.group().matches("\\w{1,2}(\\.\\w)+|[\\d.]+\\.\\w+")
          && (!ordinaryWord || name.group().matches(".*([/_]|\\..*\\.).*"))) {
        out.token(name.start(), name.end());
      }
    }
    text.find("/", PATH).forEach(path -> out.token(path.start(), path.end()));
  }

  /** As in snake_case, and a command's option. */
  static void identifiers(Scan text, Constraints out) {
    text.find("_", IDENTIFIER).forEach(name -> out.token(name.start(), name.end()));
    text.find("-", OPTION).forEach(option -> out.token(option.start(), option.end()));
  }

  /** Markdown's marks come in pairs, and hug what they mark. */
  static void emphasis(Scan text, Constraints out) {
    Deque<MatchResult> open = new ArrayDeque<>();
    for (MatchResult mark : text.find("*_`~", EMPHASIS_MARK)) {
      char before = text.at(mark.start() - 1);
      char after = text.at(mark.end());
      MatchResult opener = open.peek();
      if (out.isJoined(mark.start()) || mark.group().length() > 3) {
        continue;
      }
      if (opener != null
          && opener.group().equals(mark.group())
          && mark.start() - opener.end() < LONGEST_SPAN
          && !Character.isWhitespace(before)) {
        emphasise(text, open.pop(), mark, out);
      } else if (!Character.isWhitespace(after) && !Character.isLetterOrDigit(before)) {
        open.push(mark);
      }
    }
  }

  static void dashesAndEllipses(Scan text, Constraints out) {
    text.find("-.", DASH_OR_ELLIPSIS).forEach(marks -> out.token(marks.start(), marks.end()));
  }

  static void decimals(Scan text, Constraints out) {
    text.find(".", DECIMAL).forEach(number -> out.joinAll(number.start(), number.end()));
  }

  static void ranges(Scan text, Constraints out) {
    for (MatchResult range : text.find("-", RANGE)) {
      out.token(range.start(1), range.end(1));
      out.goOn(range.start(1), range.end(1));
    }
  }

  /** A currency beside its amount, a section sign, an emoji. */
  static void symbols(Scan text, Constraints out) {
    text.find("$§", SYMBOL).forEach(symbol -> out.token(symbol.start(), symbol.end()));
  }

  /** A single quote without a partner is an apostrophe, as in 'tis or the dogs'. */
  static void quotations(Scan text, Constraints out) {
    text.find("\"", DOUBLE_QUOTE).forEach(quote -> out.token(quote.start(), quote.end()));
    MatchResult opener = null;
    for (MatchResult quote : text.find("'", SINGLE_QUOTE)) {
      if (quote.group(1) == null) {
        opener = quote;
      } else if (opener != null && quote.start() - opener.end() < LONGEST_SPAN) {
        out.token(opener.start(), opener.end());
        out.goOn(opener.end(), opener.end());
        out.token(quote.start(), quote.end());
        opener = null;
      } else if (".,!?".indexOf(text.at(quote.start() - 1)) >= 0) {
        out.token(quote.start(), quote.end());
      }
    }
  }

  static void innerApostrophes(Scan text, Constraints out) {
    text.find("'", INNER_APOSTROPHE).forEach(word -> out.joinAll(word.start(), word.end()));
  }

  /** As in H2O and camelCase. */
  static void codeNames(Scan text, Constraints out) {
    text.find("9", CODE_NAME).forEach(name -> out.joinAll(name.start(), name.end()));
  }

  /** A hyphen between letters is a token, or else inside one. */
  static void innerHyphens(Scan text, Constraints out) {
    text.find("-", INNER_HYPHEN).forEach(hyphen -> out.tie(hyphen.start(), hyphen.end()));
  }

  private static void emphasise(
      Scan text, MatchResult opener, MatchResult closer, Constraints out) {
    out.token(opener.start(), opener.end());
    out.token(closer.start(), closer.end());
    boolean afterWord = Character.isLetter(text.at(opener.start() - 2));
    out.goOn(afterWord ? opener.start() : opener.end(), opener.end());
    boolean beforeWord = Character.isLowerCase(text.at(closer.end() + 1));
    out.goOn(closer.start(), beforeWord ? closer.end() : closer.start());
    if (opener.group().startsWith("`")) {
      out.goOn(opener.end(), closer.start());
    }
  }
}
