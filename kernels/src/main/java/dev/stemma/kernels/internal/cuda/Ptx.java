package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Formula;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The PTX files, and the modules that they make. */
final class Ptx {
  /** A file's name and text. */
  record Source(String name, String text) {
    /** The other lines keep their numbers. */
    Source without(Pattern part) {
      return new Source(
          name, part.matcher(text).replaceAll(found -> found.group().replaceAll("[^\n]", "")));
    }
  }

  /** Which products of tiles and which loads the kernels are built on. */
  enum Variant {
    FP32,
    /** Products on tensor cores, of operands that are rounded as they are read. */
    BF16,
    /** Attention alone, on operands that lie in memory as bf16. */
    BF16_OPERANDS;

    boolean has(Kernel kernel) {
      return kernel.template == null
          && switch (this) {
            case FP32 -> kernel != Kernel.GEMM_BF16;
            case BF16 -> true;
            case BF16_OPERANDS -> kernel.entryName().matches("(attention|relative).*");
          };
    }
  }

  private static final String OPERANDS = "$operands";

  /** For the next device that needs them. */
  private static final Map<List<Object>, String> BUILT = new ConcurrentHashMap<>();

  private Ptx() {}

  static String module(Variant variant) {
    return module(sources(variant));
  }

  static String module(Variant variant, Kernel kernel, Formula f) {
    return BUILT.computeIfAbsent(
        List.of(variant, kernel, f), _ -> module(sources(variant, kernel, f)));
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
      names.addAll(List.of("dropout", "copies", "reductions", "top_k"));
      names.addAll(List.of("norm", "losses", "optimizer"));
    }
    names.add(whole ? "operands_fp32" : "operands_bf16");
    names.addAll(List.of("tiles", fp32 ? "tiles_fp32" : "tiles_bf16"));
    names.addAll(List.of("attention", "attention_backward", "attention_relative"));
    if (whole) {
      names.addAll(List.of("pairwise_dots", "grouped_dots", "gemm_fp32"));
    }
    if (variant == Variant.BF16) {
      names.add("gemm_bf16");
    }
    return names.stream().map(Ptx::read).toList();
  }

  /** The module of a kernel that is built for each formula. It has that entry alone. */
  static List<Source> sources(Variant variant, Kernel kernel, Formula f) {
    Source file = read(Objects.requireNonNull(kernel.template));
    List<Source> sources =
        new ArrayList<>(List.of(read(variant == Variant.FP32 ? "sm_70" : "sm_80"), read("common")));
    if (file.text.contains(OPERANDS)) {
      sources.addAll(List.of(read("strided"), emitted(PtxEmitter.evaluation(f))));
    } else {
      Formula gradient = Objects.requireNonNull(f.gradient(0));
      sources.add(read("reductions"));
      sources.add(
          emitted(
              PtxEmitter.functions("activation", f) + PtxEmitter.functions("gradient", gradient)));
    }
    String others = "(?s)\\.visible \\.entry (?!" + kernel.entryName() + "\\().*?\\n}";
    sources.add(new Source(file.name, file.text.replace(OPERANDS, PtxEmitter.parameters(f))));
    sources.replaceAll(each -> each.without(Pattern.compile(others)));
    return sources;
  }

  private static Source emitted(String text) {
    return new Source("PtxEmitter", text);
  }

  private static Source read(String stem) {
    String name = stem + ".ptx";
    try (InputStream in = Objects.requireNonNull(Ptx.class.getResourceAsStream(name), name)) {
      return new Source(name, new String(in.readAllBytes(), StandardCharsets.US_ASCII));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
