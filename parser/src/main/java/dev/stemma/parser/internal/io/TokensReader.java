package dev.stemma.parser.internal.io;

import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Sentence;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one sentence a line, with white space between its words. */
final class TokensReader extends ItemReader {

  private @Nullable RefusedTokens refusing;

  TokensReader(LineReader lines) {
    super(lines, InputFormat.TOKENS);
  }

  @Override
  public @Nullable Item next() {
    if (refusing != null && refusing.hasNext()) {
      return refusing.next();
    }
    refusing = null;
    Line line = lines.nextNotBlank();
    if (line == null) {
      return null;
    }

    List<String> forms = forms(line).limit(Limits.SENTENCE_WORDS + 1).toList();
    String problem = line.fault();
    if (problem == null && forms.size() > Limits.SENTENCE_WORDS) {
      problem = Limits.TOO_MANY_WORDS;
    }
    if (problem != null) {
      refusing = new RefusedTokens(lines, line, problem);
      return refusing.next();
    }
    Sentence sentence = Sentence.of(forms).withComment("text", String.join(" ", forms));

    return new Item.Found(sentence, new Place(lines.name(), line.number(), new int[forms.size()]));
  }

  /** Returns the line's words with one space between them, holding one word at a time. */
  static String text(Line line) {
    StringBuilder text = new StringBuilder();
    forms(line).forEach(form -> text.append(text.isEmpty() ? "" : " ").append(form));
    return text.toString();
  }

  private static Stream<String> forms(Line line) {
    String text = line.text();
    return IntStream.iterate(
            WhiteSpace.skip(text, 0),
            start -> start < text.length(),
            start -> WhiteSpace.skip(text, WhiteSpace.find(text, start)))
        .mapToObj(start -> text.substring(start, WhiteSpace.find(text, start)));
  }
}
