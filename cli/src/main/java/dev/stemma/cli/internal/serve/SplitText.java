package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.io.Limits;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * UDPipe's two formats of text that is split into words. Sentences get the comments that {@code
 * --input tokens} gives them.
 */
final class SplitText implements Source {
  private static final Pattern WORD = Pattern.compile("[\\P{IsWhite_Space}\\u00A0]+");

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
    while (lines.hasNext()) {
      String line = lines.next();
      lineNumber++;
      forms(BYTE_ORDER_MARKS.matcher(line).replaceFirst(""))
          .limit(Limits.SENTENCE_WORDS + 1)
          .forEach(forms::add);
      if (forms.size() > Limits.SENTENCE_WORDS) {
        throw fault(
            "the sentence is over the limit of 2,000 words. Split it into shorter sentences.");
      }
      if (!forms.isEmpty() && (!isVertical || line.isBlank())) {
        break;
      }
    }
    return forms.isEmpty()
        ? null
        : Sentence.of(forms)
            .withComment("sent_id", Integer.toString(++sentences))
            .withComment("text", String.join(" ", forms));
  }

  private Stream<String> forms(String line) {
    if (!isVertical) {
      return WORD.matcher(line)
          .results()
          .map(word -> word.group().replace('\u00A0', ' ').strip())
          .filter(form -> !form.isEmpty());
    }
    String form = line.split("\t", 2)[0].strip();
    if (form.isEmpty() && !line.isBlank()) {
      throw fault("there is no word before the first tab. Put the word in the first column.");
    }
    return form.isEmpty() ? Stream.empty() : Stream.of(form);
  }

  private InvalidInputException fault(String problem) {
    return new InvalidInputException("data:" + lineNumber + ": " + problem);
  }
}
