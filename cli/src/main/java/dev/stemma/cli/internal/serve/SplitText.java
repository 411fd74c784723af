package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * UDPipe's two formats of text that is split into words. As there, only spaces and tabs are white
 * space.
 */
final class SplitText implements Source {
  private static final Pattern WORD = Pattern.compile("[^ \t]+");

  private static final Pattern BYTE_ORDER_MARKS = Pattern.compile("^\uFEFF+");

  private final Iterator<String> lines;
  private final boolean isVertical;
  private int lineNumber;
  private int sentences;

  private SplitText(String data, boolean isVertical) {
    this.lines = data.lines().iterator();
    this.isVertical = isVertical;
  }

  /** A sentence a line. A no-break space stands for a space inside a word. */
  static Source horizontal(String data) {
    return new SplitText(data, false);
  }

  /** A word a line, up to the first tab, with a blank line after each sentence. */
  static Source vertical(String data) {
    return new SplitText(data, true);
  }

  @Override
  public @Nullable Sentence next() {
    List<String> forms = new ArrayList<>();
    boolean startsParagraph = sentences == 0;
    while (lines.hasNext()) {
      String line = BYTE_ORDER_MARKS.matcher(lines.next()).replaceFirst("");
      lineNumber++;
      boolean isBlank = !WORD.matcher(line).find();
      startsParagraph |= isBlank && forms.isEmpty();
      (isBlank ? Stream.<String>empty() : forms(line))
          .limit(Parser.MAX_WORDS + 1)
          .forEach(forms::add);
      if (forms.size() > Parser.MAX_WORDS) {
        throw fault(
            "the sentence is over the limit of 2,000 words. Split it into shorter sentences.");
      }
      if (!forms.isEmpty() && (!isVertical || isBlank)) {
        break;
      }
    }
    if (forms.isEmpty()) {
      return null;
    }
    List<String> comments = new ArrayList<>(startsParagraph ? List.of("# newpar") : List.of());
    comments.add("# sent_id = " + ++sentences);
    comments.add("# text = " + String.join(" ", forms));
    return new Sentence(comments, Sentence.of(forms).words(), List.of(), List.of());
  }

  private Stream<String> forms(String line) {
    if (!isVertical) {
      return WORD.matcher(line).results().map(word -> word.group().replace('\u00A0', ' '));
    }
    String form = line.split("\t", 2)[0].trim();
    if (form.isEmpty()) {
      throw fault("there is no word before the first tab. Put the word in the first column.");
    }
    return Stream.of(form);
  }

  private InvalidInputException fault(String problem) {
    return new InvalidInputException("data:" + lineNumber + ": " + problem);
  }
}
