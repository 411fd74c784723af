package dev.stemma.parser.internal.output;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sentences to write, and what a format makes of them. */
final class Written {
  /** With an empty node, a multiword token, scores, and arcs that only the graph has. */
  static final String GAPPING =
      """
      # sent_id = g1
      # text = Ann's got tea, Bo milk
      1-2 Ann's _ _ _ _ _ _ _ TokenRange=0:5
      1 Ann Ann PROPN NNP Number=Sing 3 nsubj 3:nsubj HeadProb=0.9900|LabelProb=0.9800
      2 's have AUX VBZ _ 3 aux 3:aux _
      3 got get VERB VBN _ 0 root 0:root TokenRange=6:9
      4 tea tea NOUN NN _ 3 obj 3:obj SpaceAfter=No|TokenRange=10:13
      5 , , PUNCT , _ 6 punct 6.1:punct TokenRange=13:14
      6 Bo Bo PROPN NNP _ 3 conj 6.1:nsubj TokenRange=15:17|HeadProb=0.5100|LabelProb=0.9000
      6.1 _ _ VERB _ _ _ _ 3:conj _
      7 milk milk NOUN NN _ 6 orphan 6.1:obj TokenRange=18:22
      """;

  static final String HOSTILE =
      "\u001B[2J\u009B\u0000\u0007\u007F\u202E\u2028\u0085\uFFFF</text><script>\"&]]>";

  private Written() {}

  /** The columns are apart by spaces. Bad sentences are passed through. */
  static String as(OutputFormat format, String rows) {
    String conllu =
        rows.lines()
            .map(line -> line.startsWith("#") ? line : line.replace(' ', '\t'))
            .collect(Collectors.joining("\n"));
    return format.format(
        Input.ofText(conllu, "in").withFormat(InputFormat.CONLLU).entries().toList());
  }

  /** A sentence whose word {@code id} has the head {@code heads.apply(id)}. */
  static String tree(int words, IntUnaryOperator heads) {
    return IntStream.rangeClosed(1, words)
        .mapToObj(id -> id + " w _ X _ _ " + heads.applyAsInt(id) + " dep _ _\n")
        .collect(Collectors.joining());
  }

  /** One sentence with {@link #HOSTILE} wherever text can stand, and one that is refused. */
  static String hostile() {
    return "# sent_id = @\n# text = @\n1 @ @ % % % 0 % 0:%|1.1:% @\n1.1 @ @ % % % _ _ 1:% @\n\n@ @ _ _ _ _ _ _ _ _\n"
        .replace("@", "x" + HOSTILE + "x")
        .replace("%", HOSTILE.replaceAll("\\R", ""));
  }
}
