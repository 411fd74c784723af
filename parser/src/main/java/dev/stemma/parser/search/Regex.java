package dev.stemma.parser.search;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** A regular expression for a whole value. RE2/J runs it, in time linear in the value's length. */
final class Regex implements Query.Value {
  private static final java.util.regex.Pattern COUNT =
      java.util.regex.Pattern.compile("\\{(?:\\d*,)?(\\d{1,9}),?}");

  /** RE2 has no lookahead, but Semgrex's manual teaches this use of one. */
  private static final java.util.regex.Pattern UNLESS =
      java.util.regex.Pattern.compile("\\^?\\(\\?!([^()]*+)\\)([^|]*+)");

  /** Most are as simple as {@code VB.*} or {@code .*ing}, and need no automaton. */
  private static final java.util.regex.Pattern AFFIX =
      java.util.regex.Pattern.compile("([\\p{L}\\d:]*+)\\.\\*([\\p{L}\\d:]*+)");

  /** A count copies what it repeats, so counts within counts could fill the heap. */
  private static final double MOST_COPIED_CHARS = 1e6;

  private static final int MOST_REMEMBERED = 32_768;
  private static final int LONGEST_REMEMBERED = 64;

  private final Pattern whole;
  private final @Nullable Pattern notAtStart;
  private final int size;
  private final Map<String, Boolean> answers = new ConcurrentHashMap<>();

  /** Throws {@link IllegalArgumentException} with the cause. */
  static Query.Value of(String source) {
    Matcher affix = AFFIX.matcher(source);
    if (!affix.matches()) {
      return new Regex(source);
    }
    String start = affix.group(1);
    String end = affix.group(2);
    return (value, _) ->
        value.length() >= start.length() + end.length()
            && value.startsWith(start)
            && value.endsWith(end);
  }

  private Regex(String source) {
    double copies =
        COUNT
            .matcher(source)
            .results()
            .mapToDouble(count -> Math.max(1, Integer.parseInt(count.group(1))))
            .reduce(1, (a, b) -> a * b);
    if (copies * source.length() > MOST_COPIED_CHARS) {
      throw new IllegalArgumentException("it repeats too much. Write * or + in place of counts");
    }
    Matcher unless = UNLESS.matcher(source);
    try {
      notAtStart = unless.matches() ? Pattern.compile(unless.group(1)) : null;
      whole = Pattern.compile(notAtStart == null ? source : unless.group(2));
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          source.matches("(?s).*(\\(\\?<?[=!]|\\\\[1-9]).*")
              ? "lookaround and backreferences are not supported. Negate with !: or combine two tests"
              : e.getDescription(),
          e);
    }
    size = whole.programSize() + (notAtStart == null ? 0 : notAtStart.programSize());
  }

  @Override
  public boolean accepts(String value, Walk walk) {
    walk.spend(value.length() * (long) size / LONGEST_REMEMBERED);
    Boolean answer = answers.get(value);
    if (answer == null) {
      answer =
          whole.matches(value) && (notAtStart == null || !notAtStart.matcher(value).lookingAt());
      if (value.length() <= LONGEST_REMEMBERED && answers.size() < MOST_REMEMBERED) {
        answers.put(value, answer);
      }
    }
    return answer;
  }
}
