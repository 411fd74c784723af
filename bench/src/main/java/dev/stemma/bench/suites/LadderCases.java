package dev.stemma.bench.suites;

import dev.stemma.bench.ladder.LadderProduct;
import dev.stemma.bench.ladder.Rung;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;

/** Each rung of the ladder on one product. The last is the CPU device's own machine code. */
final class LadderCases {
  static final int ROWS = 512;
  static final int WIDTH = 768;

  private LadderCases() {}

  static List<Case> all() {
    Stream<Case> inJava =
        Stream.of(Rung.values())
            .map(
                rung ->
                    Case.arithmetic(rung.name().toLowerCase(Locale.ROOT), f -> multiply(f, rung)));
    Case device =
        Case.arithmetic("generated", f -> ProductCases.matmul(f, ROWS, WIDTH, WIDTH, false, false));
    return Stream.concat(inJava, Stream.of(device)).toList();
  }

  private static Runnable multiply(Fixture f, Rung rung) {
    LadderProduct product = LadderProduct.random(ROWS, WIDTH, WIDTH);
    ForkJoinPool threads = new ForkJoinPool(f.settings.threads());
    f.onClose(threads::close);
    f.countFlops(product.flops());
    float[] before = product.c().clone();
    var factors =
        new ProductCases.Factors(product.a(), false, product.b(), false, ROWS, WIDTH, WIDTH);
    f.checkWith(
        () -> ProductCases.requireSample(f, product.c(), i -> before[i] + factors.product(i)));
    return () -> rung.multiply(product, threads);
  }
}
