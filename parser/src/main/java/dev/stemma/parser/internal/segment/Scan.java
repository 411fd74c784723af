package dev.stemma.parser.internal.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds patterns in a passage. They all have some mark in them, so they are tried only in the few
 * chunks that have one. A chunk lies between two spaces.
 */
final class Scan {
  private record Chunk(int start, int end, String marks) {}

  private final String text;
  private final List<Chunk> marked = new ArrayList<>();

  /** The text ends in a space or a line feed. */
  Scan(String text) {
    this.text = text;
    StringBuilder marks = new StringBuilder();
    for (int i = 0, start = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == ' ' || c == '\n') {
        if (!marks.isEmpty()) {
          marked.add(new Chunk(start, i, marks.toString()));
          marks.setLength(0);
        }
        start = i + 1;
      } else if (!Character.isLetterOrDigit(c)) {
        marks.append(c < 0x80 ? c : '§');
      } else if (i > start && Character.isLetter(text.charAt(i - 1)) && c <= 'Z') {
        marks.append('9');
      }
    }
  }

  String text() {
    return text;
  }

  /**
   * The matches that lie in one chunk. Their lookarounds see the whole text.
   *
   * @param marks a chunk must have one of these, where § stands for any that is not ASCII, and 9
   *     for a digit or a capital after a letter
   */
  List<MatchResult> find(String marks, Pattern pattern) {
    List<MatchResult> found = new ArrayList<>();
    Matcher matcher = null;
    for (Chunk chunk : marked) {
      if (hasAny(chunk.marks, marks)) {
        if (matcher == null) {
          matcher = pattern.matcher(text).useTransparentBounds(true).useAnchoringBounds(false);
        }
        matcher.region(chunk.start, chunk.end);
        while (matcher.find()) {
          found.add(matcher.toMatchResult());
        }
      }
    }
    return found;
  }

  /** The matches that start a line, and lie in it. */
  List<MatchResult> findAtLineStarts(Pattern pattern) {
    List<MatchResult> found = new ArrayList<>();
    Matcher matcher = pattern.matcher(text);
    for (int start = 0, end; start < text.length(); start = end + 1) {
      end = text.indexOf('\n', start);
      end = end < 0 ? text.length() - 1 : end;
      if (matcher.region(start, end).lookingAt()) {
        found.add(matcher.toMatchResult());
      }
    }
    return found;
  }

  /** The letters that start at a place. */
  String wordAt(int place) {
    int end = place;
    while (end < text.length() && Character.isLetter(text.charAt(end))) {
      end++;
    }
    return text.substring(place, end);
  }

  /** The character at a place, or a line feed outside the text. */
  char at(int place) {
    return place < 0 || place >= text.length() ? '\n' : text.charAt(place);
  }

  private static boolean hasAny(String marks, String wanted) {
    for (int i = 0; i < wanted.length(); i++) {
      if (marks.indexOf(wanted.charAt(i)) >= 0) {
        return true;
      }
    }
    return false;
  }
}
