package dev.stemma.parser.internal.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class NeighboursTest {
  private static final String ENGLISH = "the child sees the house with the red door in winter";
  private static final String GERMAN = "das kind sieht das haus mit der roten tür im winter";
  private static final LanguageIdentifier IDENTIFIER =
      LanguageIdentifier.learn(
          new TreeMap<>(
              Map.of(
                  "en", Collections.nCopies(20, ENGLISH), "de", Collections.nCopies(20, GERMAN))));

  @Test
  void aShortTextTakesItsNeighboursLanguageAndAloneIsEnglish() {
    assertThat(codes(IDENTIFIER, "winter")).containsExactly("en");
    assertThat(codes(IDENTIFIER, "winter", GERMAN, "1998", "winter")).containsOnly("de");
    assertThat(codes(IDENTIFIER, GERMAN, ENGLISH, "winter", ENGLISH, GERMAN))
        .containsExactly("de", "en", "en", "en", "de");
  }

  @Test
  void anotherScriptIsUndeterminedAndSoAreTheNumbersInIt() {
    assertThat(codes(IDENTIFIER, "बच्चा घर देखता है", "12", "बच्चा घर देखता है", ENGLISH))
        .containsExactly("und", "und", "und", "en");
  }

  @Test
  void itIsTheSameWhenReadBack() throws IOException {
    var bytes = new ByteArrayOutputStream();
    IDENTIFIER.write(new DataOutputStream(bytes));
    var read =
        LanguageIdentifier.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
    assertThat(codes(read, GERMAN, ENGLISH, "שלום לכל העולם")).containsExactly("de", "en", "und");
  }

  @Test
  void aLanguageIsNamedByItsCodeItsTagOrInEnglish() {
    for (String name : List.of("de", "DE", "de-AT", "de_CH", " German")) {
      assertThat(LanguageChoice.named(name, IDENTIFIER.codes()).fixed().code()).isEqualTo("de");
    }
    assertThatThrownBy(() -> LanguageChoice.named("pl", IDENTIFIER.codes()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("de, en");
  }

  private static List<String> codes(LanguageIdentifier identifier, String... texts) {
    List<String> codes = new ArrayList<>();
    var neighbours =
        new Neighbours<String>(
            LanguageChoice.by(identifier), (_, language) -> codes.add(language.code()));
    List.of(texts).forEach(text -> neighbours.add(text, () -> text));
    neighbours.flush();
    return codes;
  }
}
