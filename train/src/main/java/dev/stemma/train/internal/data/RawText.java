package dev.stemma.train.internal.data;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.Segmenters;
import dev.stemma.parser.internal.segment.TextSplitter;
import java.util.ArrayList;
import java.util.List;

/** Takes a treebank back to its raw text. */
public final class RawText {
  private RawText() {}

  /** The sentences that a segmenter finds in that text. */
  public static List<Sentence> segment(Segmenter segmenter, List<Sentence> gold) {
    List<Sentence> found = new ArrayList<>();
    TextSplitter splitter =
        new TextSplitter(
            new Segmenters(segmenter), new TextSplitter.Options(false, false), found::add);
    for (List<Sentence> paragraph : Paragraphs.of(gold)) {
      splitter.add(Paragraphs.text(paragraph), 0);
      splitter.endParagraph();
    }
    splitter.flush();
    return found;
  }
}
