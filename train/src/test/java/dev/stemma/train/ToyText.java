package dev.stemma.train;

import dev.stemma.parser.MultiwordToken;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.tensor.internal.files.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Gives {@link Toy}'s trees every other layer, by rules that a model can learn. */
public final class ToyText {
  private ToyText() {}

  /**
   * The subject is also the object's, an article and an adjective are written "ac", and "w" clings.
   */
  public static Path treebank(Path file, int sentences, long seed) {
    List<Sentence> trees = Treebanks.read(List.of(Toy.treebank(file, sentences, seed)), null);
    Disk.write(
        file,
        trees.stream()
            .map(ToyText::annotated)
            .map(Sentence::toConllu)
            .collect(Collectors.joining()));
    return file;
  }

  private static Sentence annotated(Sentence tree) {
    int object =
        tree.words().stream()
            .filter(w -> w.relation().equals("obj"))
            .findFirst()
            .orElseThrow()
            .id();
    List<Word> words = new ArrayList<>();
    List<MultiwordToken> ranges = new ArrayList<>();
    for (Word w : tree.words()) {
      String arcs =
          w.head()
              + ":"
              + w.relation()
              + (w.relation().equals("nsubj") ? "|" + object + ":nsubj:xsubj" : "");
      String lemma = w.head() == 0 ? w.form() + "o" : w.form();
      String misc = w.id() == object && object < tree.words().size() ? "SpaceAfter=No" : "_";
      String features = w.id() == object ? "Case=Acc" : "_";
      words.add(
          new Word(
              w.id(),
              w.form(),
              lemma,
              w.head() == 0 ? "VERB" : "X",
              "_",
              features,
              w.head(),
              w.relation(),
              arcs,
              misc));
      if (w.relation().equals("amod")) {
        ranges.add(
            new MultiwordToken(
                w.id() - 1, w.id(), words.get(w.id() - 2).form() + w.form(), "_", "_"));
      }
    }
    Sentence sentence = new Sentence(List.of(), words, ranges, List.of());
    return sentence.withComment("text", SurfaceToken.text(sentence).strip());
  }
}
