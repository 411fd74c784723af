package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The paragraphs of a treebank, by its {@code # newpar} and {@code # newdoc} comments. */
public final class Paragraphs {
  private static final Pattern START = Pattern.compile("#\\s*new(par|doc)\\b");

  private Paragraphs() {}

  public static List<List<Sentence>> of(List<Sentence> sentences) {
    List<List<Sentence>> paragraphs = new ArrayList<>();
    for (Sentence sentence : sentences) {
      if (paragraphs.isEmpty() || startsOne(sentence)) {
        paragraphs.add(new ArrayList<>());
      }
      paragraphs.getLast().add(sentence);
    }
    return paragraphs;
  }

  public static String text(List<Sentence> paragraph) {
    return paragraph.stream().map(SurfaceToken::text).collect(Collectors.joining());
  }

  static boolean startsOne(Sentence sentence) {
    return sentence.comments().stream().anyMatch(comment -> START.matcher(comment).lookingAt());
  }
}
