package dev.stemma.parser.internal.model;

/** The ways to score arcs and labels. */
public enum Decoder {
  /** Dozat and Manning's: small MLPs, then biaffine products. */
  BIAFFINE,
  /** Tian, Song and Xia's plain one, straight on the encoder's vectors. */
  BILINEAR,
  /**
   * Attardi, Sartiano and Simi's: biaffine, with one of the encoder's attention heads as a hint.
   */
  ATTENTIVE
}
