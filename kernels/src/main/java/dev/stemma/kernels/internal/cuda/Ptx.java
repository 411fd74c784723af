package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.DeviceOptions.Precision;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The PTX files, and the one module that they make. */
final class Ptx {
  /** A file's name and text. */
  record Source(String name, String text) {}

  private Ptx() {}

  static String module(Precision precision) {
    return module(sources(precision));
  }

  /** Flat PTX, as the assembler is used to: scalar registers and no calls. */
  static String module(List<Source> sources) {
    List<Statement> all = sources.stream().map(Statement::allOf).flatMap(List::stream).toList();
    return Inliner.inline(VectorSplitter.split(all));
  }

  /** In reading order: each file calls only functions of its own and of those before it. */
  static List<Source> sources(Precision precision) {
    return Stream.of(
            "common.ptx",
            "elementwise.ptx",
            "activations.ptx",
            "copies.ptx",
            "reductions.ptx",
            "norm.ptx",
            "losses.ptx",
            "optimizer.ptx",
            "tiles.ptx",
            precision == Precision.BF16 ? "tiles_bf16.ptx" : "tiles_fp32.ptx",
            "attention.ptx",
            "attention_backward.ptx",
            "attention_relative.ptx",
            "pairwise_dots.ptx",
            "grouped_dots.ptx",
            "gemm_fp32.ptx",
            "gemm_bf16.ptx")
        .map(Ptx::read)
        .toList();
  }

  private static Source read(String name) {
    try (InputStream in = Objects.requireNonNull(Ptx.class.getResourceAsStream(name), name)) {
      return new Source(name, new String(in.readAllBytes(), StandardCharsets.US_ASCII));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
