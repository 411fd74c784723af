package dev.stemma.parser.internal.segment;

import java.util.ArrayList;
import java.util.List;

/**
 * Patterns of text that mean the same in most languages, though few treebanks show them often. A
 * model keeps those that its treebank does not contradict, and names them. The earlier one wins.
 *
 * <p>A name stands for one behaviour for good, since saved models hold it. A changed pattern is a
 * new shape, and the old one leaves {@link #current}.
 */
public enum Shape {
  LIST_ITEM,
  MARKUP_LINE,
  SPEAKER_LINE,
  URL,
  EMAIL_ADDRESS,
  MENTION,
  FILE_NAME,
  IDENTIFIER,
  EMPHASIS,
  CITATION,
  ABBREVIATION,
  ABBREVIATION_BEFORE_SMALL_WORD,
  DASH_OR_ELLIPSIS,
  DECIMAL,
  RANGE,
  SYMBOL,
  QUOTATION,
  INNER_APOSTROPHE,
  CODE_NAME,
  INNER_HYPHEN,
  CLOSING_MARK,
  SPEECH_TAG,
  FULL_STOP,
  COMMA_GOES_ON,
  FINAL_PERIOD;

  /** Those that a new model may keep. The others' places are the networks' to decide. */
  public static List<Shape> current() {
    List<Shape> shapes = new ArrayList<>(List.of(values()));
    shapes.removeAll(List.of(ABBREVIATION, FULL_STOP));
    return shapes;
  }

  void constrain(Scan text, WordLists words, Constraints out) {
    switch (this) {
      case LIST_ITEM -> LineShapes.listItems(text, out);
      case MARKUP_LINE -> LineShapes.markupLines(text, out);
      case SPEAKER_LINE -> LineShapes.speakerLines(text, out);
      case URL -> TokenShapes.urls(text, out);
      case EMAIL_ADDRESS -> TokenShapes.emailAddresses(text, out);
      case MENTION -> TokenShapes.mentions(text, out);
      case FILE_NAME -> TokenShapes.fileNames(text, words, out);
      case IDENTIFIER -> TokenShapes.identifiers(text, out);
      case EMPHASIS -> TokenShapes.emphasis(text, out);
      case CITATION -> SentenceShapes.citations(text, out);
      case ABBREVIATION -> SentenceShapes.abbreviations(text, words, out);
      case ABBREVIATION_BEFORE_SMALL_WORD ->
          SentenceShapes.abbreviationsBeforeSmallWords(text, words, out);
      case DASH_OR_ELLIPSIS -> TokenShapes.dashesAndEllipses(text, out);
      case DECIMAL -> TokenShapes.decimals(text, out);
      case RANGE -> TokenShapes.ranges(text, out);
      case SYMBOL -> TokenShapes.symbols(text, out);
      case QUOTATION -> TokenShapes.quotations(text, out);
      case INNER_APOSTROPHE -> TokenShapes.innerApostrophes(text, out);
      case CODE_NAME -> TokenShapes.codeNames(text, out);
      case INNER_HYPHEN -> TokenShapes.innerHyphens(text, out);
      case CLOSING_MARK -> SentenceShapes.closingMarks(text, out);
      case SPEECH_TAG -> SentenceShapes.speechTags(text, words, out);
      case FULL_STOP -> SentenceShapes.fullStops(text, words, out);
      case FINAL_PERIOD -> SentenceShapes.finalPeriods(text, words, out);
      case COMMA_GOES_ON -> SentenceShapes.commas(text, out);
    }
  }
}
