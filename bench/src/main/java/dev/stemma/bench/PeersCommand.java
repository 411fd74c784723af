package dev.stemma.bench;

import dev.stemma.bench.peers.PeerComparisons;
import dev.stemma.bench.peers.Torch;
import dev.stemma.bench.report.BenchReport;
import dev.stemma.bench.suites.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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

  @Option(
      names = "--one-by-one",
      split = ",",
      paramLabel = "PEER",
      description = "Of eager, graph and compile: train against each alone, and report at once.")
  List<Torch> oneByOne = List.of();

  @Option(
      names = "--peer-seconds",
      paramLabel = "N",
      converter = Options.Positive.class,
      description = "A peer's process is stopped after so long. Default: 3,600.")
  int peerSeconds = 3_600;

  @Override
  public Integer call() {
    List<String> failures = new ArrayList<>();
    Settings settings = options.settings();
    int count = options.choose(batches, settings.onGpu() ? 20 : 4, 2);
    String encoder = settings.encoderName();
    try (PeerComparisons comparisons =
        new PeerComparisons(
            settings, options.measurement(), !samePrecision, Duration.ofSeconds(peerSeconds))) {
      for (Part part : parts) {
        switch (part) {
          case TRAIN -> {
            String name = "peers-train-" + encoder;
            if (oneByOne.isEmpty()) {
              publish(name, comparisons.training(count));
            } else {
              failures.addAll(
                  comparisons.trainingOneByOne(
                      count,
                      oneByOne,
                      (peer, report) ->
                          publish(name + "-" + peer.name().toLowerCase(Locale.ROOT), report)));
            }
          }
          case PARSE -> publish("peers-parse-" + encoder, comparisons.parsing(count));
          case KERNELS -> comparisons.kernels((name, report) -> publish("peers-" + name, report));
        }
      }
    }
    failures.forEach(failure -> System.err.println("bench: " + failure));
    return failures.isEmpty() ? 0 : 1;
  }

  private void publish(String name, BenchReport report) {
    try {
      options.publish(name, report);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
