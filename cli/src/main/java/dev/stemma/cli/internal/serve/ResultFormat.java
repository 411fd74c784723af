package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** UDPipe's output formats. */
enum ResultFormat {
  CONLLU("conllu"),
  HORIZONTAL("horizontal"),
  HORIZONTAL_PARAGRAPHS("horizontal=paragraphs"),
  VERTICAL("vertical"),
  VERTICAL_PARAGRAPHS("vertical=paragraphs"),
  PLAINTEXT("plaintext"),
  PLAINTEXT_NORMALIZED("plaintext=normalized_spaces");

  private static final Pattern NEW_PARAGRAPH = Pattern.compile("#\\s*new(par|doc)\\b");

  private final String spelling;

  ResultFormat(String spelling) {
    this.spelling = spelling;
  }

  static ResultFormat of(String name) {
    String spelling = name.replaceFirst("=(v2)?$", "");
    return Stream.of(values())
        .filter(format -> format.spelling.equals(spelling))
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.noChoice(
                    "output", name, Stream.of(values()).map(f -> f.spelling).toList()));
  }

  String format(Sentence sentence, boolean isFirst) {
    return switch (this) {
      case CONLLU -> sentence.toConllu();
      case HORIZONTAL ->
          sentence.forms().stream()
              .map(form -> form.replace(' ', '\u00A0'))
              .collect(Collectors.joining(" ", "", "\n"));
      case HORIZONTAL_PARAGRAPHS -> gap(sentence, isFirst) + HORIZONTAL.format(sentence, isFirst);
      case VERTICAL -> String.join("\n", sentence.forms()) + "\n\n";
      case VERTICAL_PARAGRAPHS -> gap(sentence, isFirst) + VERTICAL.format(sentence, isFirst);
      case PLAINTEXT ->
          SurfaceToken.of(sentence).stream()
              .map(SpacedText::original)
              .collect(Collectors.joining());
      case PLAINTEXT_NORMALIZED ->
          gap(sentence, isFirst) + SurfaceToken.text(sentence).replaceFirst(" \\z", "") + "\n";
    };
  }

  private static String gap(Sentence sentence, boolean isFirst) {
    boolean startsParagraph =
        sentence.comments().stream().anyMatch(line -> NEW_PARAGRAPH.matcher(line).lookingAt());
    return startsParagraph && !isFirst ? "\n" : "";
  }
}
