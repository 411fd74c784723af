package dev.stemma.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LanguageModelTest {
  private static final String TEXT = "the cat sat on the mat, the dog dug in the bog. ".repeat(8);

  /** Which word follows "the" depends on the words before it. */
  @Test
  void learnsATextAndGoesOnWithIt() {
    assertThat(TEXT).doesNotStartWith(LanguageModel.run(TEXT, 0, 40));
    assertThat(TEXT).startsWith(LanguageModel.run(TEXT, 60, 70));
  }
}
