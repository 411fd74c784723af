package dev.stemma.train;

/** A part of a run. Those that it has come in this order. */
public enum Phase {
  /** Learning to split raw text. */
  SEGMENT,
  /** Stage one, on auto-parsed trees. */
  PRETRAIN,
  /** Training on gold data. */
  TRAIN
}
