package dev.stemma.bench;

import dev.stemma.bench.peers.PeerComparisons;
import dev.stemma.bench.suites.Settings;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "peers", description = "The same parser in PyTorch and ONNX Runtime, in turns.")
final class PeersCommand implements Callable<Integer> {
  enum Part {
    TRAIN,
    PARSE,
    KERNELS
  }

  @Mixin Options options;

  @Option(
      names = "--parts",
      split = ",",
      paramLabel = "PART",
      description = "Of train, parse and kernels. Default: train,parse.")
  List<Part> parts = List.of(Part.TRAIN, Part.PARSE);

  @Option(
      names = "--batches",
      paramLabel = "N",
      converter = Options.Positive.class,
      description = "Batches in a pass. Default: 4, and 20 on a GPU.")
  @Nullable Integer batches;

  @Option(names = "--same-precision", description = "Leave out the CPU's bf16 and int8 peers.")
  boolean samePrecision;

  @Override
  public Integer call() throws IOException {
    Settings settings = options.settings();
    int count = options.choose(batches, settings.onGpu() ? 20 : 4, 2);
    String encoder = settings.encoderName();
    try (PeerComparisons comparisons =
        new PeerComparisons(settings, options.measurement(), !samePrecision)) {
      for (Part part : parts) {
        switch (part) {
          case TRAIN -> options.publish("peers-train-" + encoder, comparisons.training(count));
          case PARSE -> options.publish("peers-parse-" + encoder, comparisons.parsing(count));
          case KERNELS -> options.publish("peers-kernels", comparisons.kernels());
        }
      }
    }
    return 0;
  }
}
