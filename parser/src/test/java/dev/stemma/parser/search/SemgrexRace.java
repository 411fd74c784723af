package dev.stemma.parser.search;

import dev.stemma.parser.Input;
import dev.stemma.parser.Sentence;
import edu.stanford.nlp.semgraph.semgrex.SemgrexMatcher;
import edu.stanford.nlp.semgraph.semgrex.SemgrexPattern;
import edu.stanford.nlp.trees.ud.CoNLLUDocumentReader;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Times Stemma and CoreNLP from a CoNLL-U file to its matches, in turns and on one thread. */
public final class SemgrexRace {
  private static final List<String> PATTERNS =
      List.of(
          "{}=verb >nsubj {}=subject >obj {}=object",
          "{tag:/VB.*/}=verb >/[cn]subj:pass/ {} >/obl(:agent)?/ ({}=agent >case {lemma:by})",
          "{cpos:VERB} >> {word:/.*ing/}=below !>obj {}");

  private record Lap(long matches, double seconds, double cpuSeconds) {
    static Lap of(Callable<Long> work) throws Exception {
      System.gc();
      long start = System.nanoTime();
      long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      long matches = work.call();
      cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - cpu;
      return new Lap(matches, (System.nanoTime() - start) / 1e9, cpu / 1e9);
    }
  }

  private SemgrexRace() {}

  /** The first round also warms the JVM. */
  public static void main(String[] arguments) throws Exception {
    Path file = Path.of(arguments[0]);
    double[] totals = new double[4];
    for (int round = 1; round <= 3; round++) {
      for (String pattern : PATTERNS) {
        Lap ours = Lap.of(() -> ours(pattern, file));
        Lap theirs = Lap.of(() -> theirs(pattern, file));
        if (ours.matches != theirs.matches) {
          throw new AssertionError(pattern + ": " + ours + ", but " + theirs);
        }
        totals[0] += ours.seconds;
        totals[1] += theirs.seconds;
        totals[2] += ours.cpuSeconds;
        totals[3] += theirs.cpuSeconds;
        System.out.printf(
            "round %d: Stemma %.3f s, CoreNLP %.3f s, %.1fx (by the thread's CPU time %.3f s and %.1fx), %d matches of %s%n",
            round,
            ours.seconds,
            theirs.seconds,
            theirs.seconds / ours.seconds,
            ours.cpuSeconds,
            theirs.cpuSeconds / ours.cpuSeconds,
            ours.matches,
            pattern);
      }
    }
    System.out.printf(
        "in all: %.1fx, and %.1fx by the thread's CPU time%n",
        totals[1] / totals[0], totals[3] / totals[2]);
  }

  private static long ours(String text, Path file) {
    SearchPattern pattern = SearchPattern.compile(text);
    try (Stream<Sentence> sentences = Input.of(file).sentences()) {
      return sentences.mapToLong(sentence -> pattern.find(sentence).size()).sum();
    }
  }

  private static long theirs(String text, Path file) throws Exception {
    SemgrexPattern pattern = SemgrexPattern.compile(text);
    long matches = 0;
    try (Reader reader = Files.newBufferedReader(file)) {
      // The faster of its two readers, and the one that streams.
      for (var graphs = new CoNLLUDocumentReader().getIterator(reader); graphs.hasNext(); ) {
        for (SemgrexMatcher matcher = pattern.matcher(graphs.next().first()); matcher.find(); ) {
          matches++;
        }
      }
    }
    return matches;
  }
}
