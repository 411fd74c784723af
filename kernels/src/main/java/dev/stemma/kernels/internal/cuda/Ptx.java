package dev.stemma.kernels.internal.cuda;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The PTX files, and the modules that they make. */
final class Ptx {
  /** A file's name and text. */
  record Source(String name, String text) {}

  /** The same kernels, built on other products of tiles and other loads. */
  enum Variant {
    FP32,
    /** Products on tensor cores, of operands that are rounded as they are read. */
    BF16,
    /** Attention alone, on operands that lie in memory as bf16. */
    BF16_OPERANDS;

    boolean has(Kernel kernel) {
      return switch (this) {
        case FP32 -> kernel != Kernel.GEMM_BF16;
        case BF16 -> true;
        case BF16_OPERANDS -> kernel.entryName().startsWith("attention");
      };
    }
  }

  private Ptx() {}

  static String module(Variant variant) {
    return module(sources(variant));
  }

  /** Flat PTX, as the assembler is used to: scalar registers and no calls. */
  static String module(List<Source> sources) {
    List<Statement> all = sources.stream().map(Statement::allOf).flatMap(List::stream).toList();
    return Inliner.inline(VectorSplitter.split(all));
  }

  /** In reading order: each file calls only functions of its own and of those before it. */
  static List<Source> sources(Variant variant) {
    boolean fp32 = variant == Variant.FP32;
    boolean whole = variant != Variant.BF16_OPERANDS;
    List<String> names = new ArrayList<>(List.of(fp32 ? "sm_70" : "sm_80", "common"));
    if (whole) {
      names.addAll(List.of("elementwise", "activations", "copies", "reductions", "top_k"));
      names.addAll(List.of("bias", "norm", "losses", "optimizer"));
    }
    names.add(whole ? "operands_fp32" : "operands_bf16");
    names.addAll(List.of("tiles", fp32 ? "tiles_fp32" : "tiles_bf16"));
    names.addAll(List.of("attention", "attention_backward"));
    if (whole) {
      names.addAll(List.of("attention_relative", "pairwise_dots", "grouped_dots", "gemm_fp32"));
    }
    if (variant == Variant.BF16) {
      names.add("gemm_bf16");
    }
    return names.stream().map(name -> read(name + ".ptx")).toList();
  }

  private static Source read(String name) {
    try (InputStream in = Objects.requireNonNull(Ptx.class.getResourceAsStream(name), name)) {
      return new Source(name, new String(in.readAllBytes(), StandardCharsets.US_ASCII));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
