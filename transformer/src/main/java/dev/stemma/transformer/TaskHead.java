package dev.stemma.transformer;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;

/**
 * The layers from a {@link Network}'s states to a task's logits, named as checkpoints have them.
 */
public abstract class TaskHead extends Layer {
  /** The tasks, by what a row of states stands for. */
  public enum Kind {
    /** A row for each text, from its classification piece, and a logit for each label. */
    SEQUENCE,
    /** A row for each piece, and a logit for each label. */
    TOKEN,
    /** A row for each masked piece, and a logit for each id. */
    MASKED_WORD,
    /** A row for each piece, and two logits: that an answer starts there, and that one ends. */
    ANSWER
  }

  /** A head with no layers yet. */
  protected TaskHead() {}

  /** From [rows, width] to [rows, outputs]. */
  public abstract Var forward(Var states);

  /** The name of a classifier's last layer, which starts anew when the labels change. */
  public String output() {
    return "classifier";
  }
}
