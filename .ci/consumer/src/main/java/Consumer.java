import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.Word;
import dev.stemma.train.Training;
import java.nio.file.Path;
import java.util.List;

/** Parses with the English model, then trains a model and parses with that. */
final class Consumer {
  public static void main(String[] encoderTreebankAndFolder) {
    Sentence sentence;
    try (Parser english = Parser.english()) {
      sentence = english.parse("She wants to leave.").getFirst();
    }
    expect(List.of(2, 0, 4, 2, 2), sentence.words().stream().map(Word::head).toList());

    Path folder = Path.of(encoderTreebankAndFolder[2]);
    Training.fromEncoder(encoderTreebankAndFolder[0])
        .data(Path.of(encoderTreebankAndFolder[1]))
        .tasks(Task.TREE)
        .allowUnknownWords()
        .maxSteps(3)
        .build()
        .run(folder);
    try (Parser trained = Parser.load(folder)) {
      List<Word> words = trained.parse(Sentence.of(sentence.forms())).words();
      expect(1L, words.stream().filter(word -> word.relation().equals("root")).count());
    }
  }

  private static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new AssertionError("Expected " + expected + ", not " + actual);
    }
  }
}
