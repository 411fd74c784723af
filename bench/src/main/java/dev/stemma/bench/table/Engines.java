package dev.stemma.bench.table;

import dev.stemma.bench.race.Peer;
import dev.stemma.bench.suites.Settings;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.ArrayList;
import java.util.List;

/** Who races in what. The peers may round as far as Stemma may. */
final class Engines {
  static final Peer SPACY = Peer.of("spaCy", "spacy", "");
  static final Peer SCORER = Peer.of("the official scorer", "scorer", "");

  private Engines() {}

  static Peer torch(String precision) {
    return Peer.of("PyTorch", "torch", precision);
  }

  static List<Peer> training(Settings settings) {
    if (settings.precision() == Precision.FP32) {
      return List.of(torch("fp32"));
    }
    return settings.onGpu() ? List.of(torch("bf16")) : List.of(torch("fp32"), torch("bf16"));
  }

  static List<Peer> parserTraining(Settings settings) {
    List<Peer> all = new ArrayList<>(training(settings));
    all.add(Peer.of("packed graph", "graph", all.getFirst().precision()));
    all.add(Peer.of("torch.compile", "compile", all.getFirst().precision()));
    return all;
  }

  static List<Peer> parsing(Settings settings) {
    return inference(settings).stream()
        .filter(peer -> List.of("torch", "onnx").contains(peer.runtime()))
        .toList();
  }

  static List<Peer> inference(Settings settings) {
    if (settings.onGpu()) {
      return training(settings);
    }
    boolean exact = settings.precision() == Precision.FP32;
    String precision = exact ? "fp32" : "int8";
    List<Peer> all =
        List.of(
            Peer.of("CTranslate2", "ctranslate2", precision),
            Peer.of("OpenVINO", "openvino", precision),
            Peer.of("ONNX Runtime", "onnx", precision),
            torch(precision),
            torch("bf16"));
    return exact ? all.subList(0, all.size() - 1) : all;
  }

  /** On a CPU without PyTorch, which the engines outrun in embedding, and which is slow to load. */
  static List<Peer> fastest(Settings settings) {
    return inference(settings).stream()
        .filter(peer -> settings.onGpu() || !peer.runtime().equals("torch"))
        .toList();
  }

  /** A task model's own default is fp32, so it is asked for what the peers get. */
  static Precision narrow(Settings settings) {
    return settings.precision() == Precision.AUTO ? Precision.INT8 : settings.precision();
  }
}
