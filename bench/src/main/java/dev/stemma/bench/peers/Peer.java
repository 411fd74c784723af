package dev.stemma.bench.peers;

import java.util.List;
import java.util.stream.Stream;

/**
 * One way to run the parser in Python.
 *
 * @param runtime {@code eager}, {@code graph}, {@code compile} or {@code onnx}
 */
record Peer(String name, String runtime, String precision) {
  /** The first is the baseline, which must run. */
  static List<Peer> of(boolean gpu, boolean training) {
    if (gpu) {
      return (training ? Stream.of(Torch.values()) : Stream.of(Torch.EAGER))
          .map(each -> each.in("bf16"))
          .toList();
    }
    Peer fp32 = new Peer("PyTorch fp32", "eager", "fp32");
    Peer bf16 = new Peer("PyTorch bf16", "eager", "bf16");
    return training
        ? List.of(fp32, bf16)
        : List.of(
            fp32,
            new Peer("ONNX Runtime fp32", "onnx", "fp32"),
            bf16,
            new Peer("PyTorch int8", "eager", "int8"),
            new Peer("ONNX Runtime int8", "onnx", "int8"));
  }

  boolean computesLike(Peer other) {
    return precision.equals(other.precision);
  }
}
