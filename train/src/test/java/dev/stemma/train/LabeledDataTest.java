package dev.stemma.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.task.LabeledText;
import dev.stemma.transformer.task.TaggedWords;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LabeledDataTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "No, sir\tbad\nFine\tgood\nUgh\tbad\nMeh\tbad\n",
        "No, sir\tBad\rFine\tgood\r\rUgh\t bad\u00a0\rMeh\tbad",
        "\"No, sir\",bad\r\nFine,good\r\nUgh,BAD\r\nMeh,bad\r\n",
        "No, sir;bad\nFine;good\nUgh;bad.\nMeh;ｂａｄ\n",
        "Reviews\n\nid;Label;Text\n1;bad;No, sir\n2;good;Fine\n;;\n3;bad;Ugh\n4;bad;Meh\n",
        """
        {"text": "No, sir", "label": "bad"}
        {"text": "Fine", "label": "good"}
        {"text": "Ugh", "label": "bad"}
        {"label": "bad", "text": "Meh"}
        """
      })
  void aTableGivesTheSameTextsHoweverItWasSaved(String file) {
    LabeledData<LabeledText> data = LabeledData.texts(input(file));

    assertThat(data.labels()).containsExactly("bad", "good");
    assertThat(data.examples())
        .map(example -> example.text() + "=" + example.label())
        .containsExactly("No, sir=bad", "Fine=good", "Ugh=bad", "Meh=bad");
    assertThat(data.readAlike(input("So\tGOOD"))).containsExactly(new LabeledText("So", "good"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# text = Ada #\n1\tAda\tB-PER\t-\n2\t#\tO\t-\n\n# Next\n1\t7\tO\t-\n2\tBo\tB-PER\t-\n",
        "1\tAda\tB-PER\r2\t#\tO\r \r\r1\t7\tO\r2\tBo\tb-per \r",
        "-DOCSTART- -X- O\n\nAda NNP B-PER\n# # O\n\n7 CD O\nBo NNP B-PER\n",
        "Ada\tB-PER\r\n#\tO\r\n\t\r\n7\tO\r\nBo\tB-PER",
        "Sentence,Word,Tag\na,Ada,B-PER\n,#,O\nb,7,O\nb,Bo,B-PER\n"
      })
  void aFileGivesTheSameWordsHoweverItWasSaved(String file) {
    assertThat(LabeledData.words(input(file)).examples())
        .containsExactly(
            new TaggedWords(List.of("Ada", "#"), List.of("B-PER", "O")),
            new TaggedWords(List.of("7", "Bo"), List.of("O", "B-PER")));
  }

  @Test
  void whatIsUnclearIsRefusedByItsLine() {
    assertRefused(() -> LabeledData.texts(input("review,mood\na,x\nb,y\nc,x")), "f:1: this may be");
    assertRefused(() -> LabeledData.texts(input("text,label\na,x\nb, \n")), "f:3: the label is");
    assertRefused(() -> LabeledData.texts(input("a\tx\nb\tX")), "at least two labels");
    assertRefused(() -> LabeledData.texts(input("text,label\n")), "no examples");
    assertRefused(
        () -> LabeledData.texts(input("a\tx\nb\ty")).readAlike(input("a\tx\nb\tz")),
        "f:2: no training example has the label 'z'");
    assertRefused(() -> LabeledData.texts(input("x\ta\ny\tb\nx\tc")), "more labels");
    assertRefused(() -> LabeledData.texts(input("label\nx\n")), "no column 'text'");
    assertRefused(() -> LabeledData.words(input("a\tO\nb\n")), "f:2: this line has 1 columns");
    assertRefused(() -> LabeledData.words(input("word,tag\na,O\n")), "no column 'sentence'");
    assertRefused(() -> LabeledData.words(input("1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n")), "neither");
    assertRefused(() -> LabeledData.words(input("a\tO\nb\tB-X\n".repeat(200))), "neither");
  }

  private static Input input(String content) {
    return Input.ofText(content, "f");
  }

  private static void assertRefused(Runnable reading, String message) {
    assertThatThrownBy(reading::run)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }
}
