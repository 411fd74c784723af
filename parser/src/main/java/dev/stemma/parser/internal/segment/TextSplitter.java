package dev.stemma.parser.internal.segment;

import dev.stemma.parser.DocumentHeader;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.WhiteSpace;
import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageFeed;
import dev.stemma.tensor.Runner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes sentences of paragraphs that arrive bit by bit. A long one is cut into windows, so memory
 * does not grow with it. Paragraphs and windows are segmented side by side by a {@link Runner}, and
 * this thread only joins the sentences that two windows share.
 */
public final class TextSplitter implements AutoCloseable {
  private static final int WINDOW_CHARS = 16_384;

  /** The context to each side of a window. */
  private static final int MARGIN_CHARS = 256;

  /** A window ends within so many characters of its limit. */
  private static final int SEAM_CHARS = 1_024;

  /** Where a token is likely to end: after a mark, or else at a space, or else at a grapheme. */
  private static final List<Pattern> SEAMS =
      Stream.of("\\p{Po}(?=\\s)|[、。，](?=\\p{L})", "[^\\s\\p{Pd}\\p{Cf}](?=\\s)", "(?s).\\b{g}")
          .map(seam -> Pattern.compile(seam, Pattern.UNICODE_CHARACTER_CLASS))
          .toList();

  /**
   * How text is cut.
   *
   * @param presegmented whether each paragraph is one sentence, as far as the limits allow
   * @param withOffsets whether MISC gets each token's place
   * @param inCodePoints whether places count those, and not UTF-16 units
   */
  public record Options(boolean presegmented, boolean withOffsets, boolean inCodePoints) {
    int length(String text, int from, int to) {
      return inCodePoints ? text.codePointCount(from, to) : to - from;
    }
  }

  private final Segmenters segmenters;
  private final Options options;
  private final Consumer<Sentence> output;
  private final LanguageFeed<Function<Language, Stretch>> languages;
  private final Runner<Stretch, Stretch.Split>.Feed feed;

  /** The rest of the paragraph, after {@link #context} characters that have been handed on. */
  private final StringBuilder open = new StringBuilder();

  private int context;
  private long openOffset;
  private boolean atParagraphStart = true;

  /** What is taken off an offset in the input to give that in the document. */
  private long shift;

  private @Nullable DocumentHeader unsentHeader;

  /** For each stretch under way, that of the document which it starts. */
  private final Queue<Optional<DocumentHeader>> headers = new ArrayDeque<>();

  private @Nullable DocumentHeader unwrittenHeader;

  /** The start of a sentence that goes on in the next window. */
  private final List<PlacedToken> carried = new ArrayList<>();

  private boolean carriedStartsParagraph;

  public TextSplitter(Segmenters segmenters, Options options, Consumer<Sentence> output) {
    this.segmenters = segmenters;
    this.options = options;
    this.output = output;
    this.feed = segmenters.runner.open(this::join);
    this.languages =
        new LanguageFeed<>(
            segmenters.device,
            segmenters.languages(),
            (stretch, language) -> feed.add(stretch.apply(language)));
  }

  /** The sentences of some paragraphs, with no offsets. */
  public static List<Sentence> split(Segmenter segmenter, Stream<String> paragraphs) {
    List<Sentence> found = new ArrayList<>();
    Options plain = new Options(false, false, false);
    try (var splitter = new TextSplitter(new Segmenters(segmenter), plain, found::add)) {
      paragraphs.forEachOrdered(
          paragraph -> {
            splitter.add(paragraph, 0);
            splitter.endParagraph();
          });
      splitter.flush();
    }
    return found;
  }

  /** Starts a document, whose first sentence gets the header and whose offsets count from here. */
  public void startDocument(DocumentHeader header, long offset) {
    endDocument();
    unsentHeader = header;
    shift = offset;
  }

  /**
   * Adds to the paragraph some text that stands at this offset. A gap before it is a line break.
   */
  public void add(String text, long offset) {
    if (open.isEmpty()) {
      openOffset = offset;
    }
    open.repeat('\n', Math.toIntExact(offset - openOffset - open.length())).append(text);
    while (open.length() > context + WINDOW_CHARS + MARGIN_CHARS) {
      int seam = seamBefore(context + WINDOW_CHARS);
      handOn(open.substring(0, wholeCharacter(seam + MARGIN_CHARS)), seam, false);
      int done = wholeCharacter(seam - MARGIN_CHARS);
      open.delete(0, done);
      openOffset += done;
      context = seam - done;
    }
  }

  public void endParagraph() {
    if (!open.isEmpty()) {
      handOn(open.toString(), open.length(), true);
    }
    open.setLength(0);
    context = 0;
    atParagraphStart = true;
  }

  /** The next paragraph's language owes nothing to the last one's. */
  public void endDocument() {
    endParagraph();
    languages.endDocument();
  }

  /** Hands over the sentences of all paragraphs that have ended. */
  public void flush() {
    languages.flush();
    feed.flush();
  }

  /** Stops the work under way, and drops what has not been handed over. */
  @Override
  public void close() {
    languages.close();
    feed.close();
  }

  private int seamBefore(int limit) {
    for (Pattern seam : SEAMS) {
      Matcher found = seam.matcher(open).useTransparentBounds(true);
      if (found.region(wholeCharacter(limit - SEAM_CHARS), wholeCharacter(limit)).find()) {
        return found.end();
      }
    }
    return wholeCharacter(limit);
  }

  private int wholeCharacter(int place) {
    return Character.isLowSurrogate(open.charAt(place)) ? place - 1 : place;
  }

  private void handOn(String text, int to, boolean endsParagraph) {
    int from = context;
    long offset = openOffset + from - shift;
    shift += to - from - options.length(text, from, to);
    boolean starts = atParagraphStart;
    if (WhiteSpace.skip(text, from) >= to && (starts || !endsParagraph)) {
      return;
    }
    atParagraphStart = false;
    headers.add(Optional.ofNullable(unsentHeader));
    unsentHeader = null;
    Function<Language, Stretch> stretch =
        language ->
            new Stretch(
                text,
                from,
                to,
                offset,
                new SentenceMaker(options, language),
                starts,
                endsParagraph,
                segmenters.byLanguage.apply(language));
    languages.add(stretch, text.substring(from, to));
  }

  /** A sentence may go on from one window into the next, and no further. */
  private void join(Stretch.Split split) {
    Stretch stretch = split.of();
    headers.remove().ifPresent(header -> unwrittenHeader = header);
    carried.addAll(split.head());
    emit(stretch.maker().sentences(carried, carriedStartsParagraph));
    emit(split.sentences());
    carried.clear();
    carried.addAll(split.tail());
    carriedStartsParagraph = stretch.startsParagraph() && split.sentences().isEmpty();
  }

  private void emit(List<Sentence> sentences) {
    for (Sentence sentence : sentences) {
      DocumentHeader header = unwrittenHeader;
      unwrittenHeader = null;
      output.accept(header == null ? sentence : header.startAt(sentence));
    }
  }
}
