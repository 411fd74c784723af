package dev.stemma.bench;

import dev.stemma.bench.serve.LoadStudy;
import dev.stemma.bench.whole.Sample;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "The server under load. Fails if an answer is wrong.")
final class ServeLoadCommand implements Callable<Integer> {
  @Mixin Options options;

  @Option(names = "--model", paramLabel = "DIR", description = "With every task. Default: english.")
  String model = "english";

  @Override
  public Integer call() throws IOException {
    int rounds = options.choose(options.rounds, 5, 1);
    LoadStudy.Plan plan =
        options.quick
            ? new LoadStudy.Plan(256, 64, 0, rounds)
            : new LoadStudy.Plan(768, 256, 2, rounds);
    LoadStudy study = new LoadStudy(plan, Sample.of(options.treebank));
    options.publish("serve", study.run(options.settings(), model, options.machine()));
    return study.holds() ? 0 : 1;
  }
}
