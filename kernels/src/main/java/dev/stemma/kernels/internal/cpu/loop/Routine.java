package dev.stemma.kernels.internal.cpu.loop;

import java.util.Arrays;

/** A loop's code. All have one signature, and ignore the arguments that they do not have. */
@FunctionalInterface
public interface Routine {
  int ARGUMENTS = 16;

  long call(
      long a,
      long b,
      long c,
      long d,
      long e,
      long f,
      long g,
      long h,
      long i,
      long j,
      long k,
      long l,
      long m,
      long n,
      long o,
      long p);

  default long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  default long call(long a, long b, long c, long d) {
    return call(a, b, c, d, 0, 0);
  }

  default long call(long a, long b, long c, long d, long e) {
    return call(a, b, c, d, e, 0);
  }

  default long call(long a, long b, long c, long d, long e, long f) {
    return call(a, b, c, d, e, f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  default long call(long a, long b, long c, long d, long e, long f, long g) {
    return call(a, b, c, d, e, f, g, 0);
  }

  default long call(long a, long b, long c, long d, long e, long f, long g, long h) {
    return call(a, b, c, d, e, f, g, h, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  default long call(
      long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return call(a, b, c, d, e, f, g, h, i, j, 0, 0, 0, 0, 0, 0);
  }

  /** Any other number of arguments. The short forms spare the hottest calls this array. */
  default long call(long... arguments) {
    long[] a = arguments.length < ARGUMENTS ? Arrays.copyOf(arguments, ARGUMENTS) : arguments;
    return call(
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
        a[14], a[15]);
  }
}
