package dev.stemma.bench.ladder;

import java.util.concurrent.ForkJoinPool;

/** The ladder, from the bottom. */
public enum Rung {
  NAIVE,
  REORDERED,
  BLOCKED,
  VECTORISED,
  PACKED,
  THREADED;

  /** Only the last rung uses more than one of the threads. */
  public void multiply(LadderProduct p, ForkJoinPool threads) {
    switch (this) {
      case NAIVE -> Naive.multiply(p.a(), p.b(), p.c(), p.m(), p.k(), p.n());
      case REORDERED -> Reordered.multiply(p.a(), p.b(), p.c(), p.m(), p.k(), p.n());
      case BLOCKED -> Blocked.multiply(p.a(), p.b(), p.c(), p.m(), p.k(), p.n());
      case VECTORISED -> Vectorised.multiply(p.a(), p.b(), p.c(), p.m(), p.k(), p.n());
      case PACKED -> Packed.multiply(p);
      case THREADED -> Threaded.multiply(p, threads);
    }
  }
}
