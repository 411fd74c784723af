package dev.stemma.bench.peers;

import java.util.Locale;

/** The ways in which PyTorch can take a training step. */
public enum Torch {
  EAGER("PyTorch eager"),
  /** With no padding in its linear layers, and on a GPU replayed from a CUDA graph. */
  GRAPH("PyTorch packed graph"),
  COMPILE("torch.compile");

  private final String title;

  Torch(String title) {
    this.title = title;
  }

  Peer in(String precision) {
    return new Peer(title + " " + precision, name().toLowerCase(Locale.ROOT), precision);
  }
}
