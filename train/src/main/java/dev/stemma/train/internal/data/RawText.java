package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.TextSplitter;
import java.util.List;

/** Takes a treebank back to its raw text. */
public final class RawText {
  private RawText() {}

  /** The sentences that a segmenter finds in that text. */
  public static List<Sentence> segment(Segmenter segmenter, List<Sentence> gold) {
    return TextSplitter.split(segmenter, Paragraphs.of(gold).stream().map(Paragraphs::text));
  }
}
