package dev.stemma.bench;

import dev.stemma.bench.peers.GeneralComparison;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "general",
    description = "General operations, forward and backward, against PyTorch.")
final class GeneralCommand implements Callable<Integer> {
  @Mixin Options options;

  @Option(names = "--only", paramLabel = "TEXT", description = "Those with this in their name.")
  String only = "";

  @Override
  public Integer call() throws IOException {
    options.publish(
        "general", new GeneralComparison(options.settings(), options.measurement()).run(only));
    return 0;
  }
}
