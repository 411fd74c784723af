package dev.stemma.parser.internal.segment;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The line breaks that end a sentence. Any other is a space, as in hard-wrapped prose. */
final class LineShapes {
  private static final Pattern LIST_MARKER =
      Pattern.compile(
          "([-*+•◦▪▫‣⁃·●○■□➤→]|\\(?(?:\\d{1,2}(?:\\.\\d{1,2}){0,3}|\\p{Ll}|[ivx]{2,4})[.)])(?= \\S)");

  /** A heading, its underline, a row of a table, or the fence round some code. */
  private static final Pattern MARKUP =
      Pattern.compile("(?:(#{1,6}) .*|\\|.*\\||[-=*_]{3,}+|(?:```|~~~)\\S*)$");

  private static final String TIME =
      "[\\[(]?(?:[\\d/.-]{8,10},? )?\\d\\d?:\\d\\d(?::\\d\\d)?(?: ?[AaPp][Mm])?[\\])]?";
  private static final Pattern SPEAKER =
      Pattern.compile(
          "(?:"
              + TIME
              + " (?:- )?)?(?:<\\S{1,30}>|[\\p{L}@][\\p{L}\\d_.-]{0,29}(?: \\p{Lu}\\p{L}{0,20})?:)(?= )");

  private LineShapes() {}

  /** One dash or number at the start of a line may be where prose was wrapped. */
  static void listItems(Scan text, Constraints out) {
    List<MatchResult> markers = text.findAtLineStarts(LIST_MARKER);
    for (MatchResult marker : markers) {
      if (markers.size() > 1
          || marker.start() == 0
          || ":.".indexOf(text.at(marker.start() - 2)) >= 0
          || (marker.group().length() == 1 && !marker.group().matches("[-+]"))) {
        out.endSentence(marker.start());
        out.goOn(marker.start() + 1, marker.end());
      }
    }
  }

  static void markupLines(Scan text, Constraints out) {
    for (MatchResult line : text.findAtLineStarts(MARKUP)) {
      out.endSentence(line.start());
      out.endSentence(line.end());
      if (line.group(1) != null) {
        out.token(line.start(), line.end(1));
        out.goOn(line.end(1), line.end(1));
      }
    }
  }

  /** A log of chat starts with a speaker, and names one on most of its lines. */
  static void speakerLines(Scan text, Constraints out) {
    List<MatchResult> speakers = text.findAtLineStarts(SPEAKER);
    if (speakers.size() > 1 && 2L * speakers.size() >= text.text().lines().count()) {
      for (MatchResult speaker : speakers) {
        out.endSentence(speaker.start());
        out.goOn(speaker.start() + 1, speaker.end());
      }
    }
  }
}
