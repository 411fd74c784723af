package dev.stemma.train;

import dev.stemma.parser.Task;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CancellationException;

/** Hears how a run goes, on the thread that trains. An exception from it ends the run. */
public interface TrainingListener {
  /**
   * What a phase is about to do.
   *
   * @param phase the phase
   * @param tasks what it learns; none for a {@link TrainingLoop}
   * @param sentences in its data, or the examples of an epoch
   * @param words in its data, or the terms of their {@link Loss}
   * @param epochs its passes over the data
   * @param steps its updates in all
   * @param stepsDone those from before a resume
   */
  record Start(
      Phase phase,
      Set<Task> tasks,
      long sentences,
      long words,
      int epochs,
      long steps,
      long stepsDone) {}

  /**
   * One update.
   *
   * @param phase the phase
   * @param epoch counted from 1
   * @param step counted from 1
   * @param loss the mean over its words
   * @param wordsPerSecond its speed
   */
  record Progress(Phase phase, int epoch, long step, float loss, long wordsPerSecond) {}

  /**
   * The scores on the dev data.
   *
   * @param phase the phase
   * @param epoch counted from 1
   * @param step counted from 1
   * @param scores for a parser F1 in percent, by the official scorer's names. The first decides
   * @param best whether no earlier epoch was as good, so that this one is saved
   */
  record Evaluation(
      Phase phase, int epoch, long step, SequencedMap<String, Double> scores, boolean best) {}

  /** A phase begins, or goes on after a resume. */
  default void started(Start start) {}

  /** An update is done. On a GPU this is heard while the next one runs. */
  default void stepped(Progress progress) {}

  /** The dev data has been scored. */
  default void evaluated(Evaluation evaluation) {}

  /**
   * Asked after each update. True saves a checkpoint, and ends the run with a {@link
   * CancellationException}.
   */
  default boolean isCancelled() {
    return false;
  }

  /** Something that the user should know, in a sentence. */
  default void noted(String note) {}
}
