package dev.stemma.bench;

import dev.stemma.bench.serve.LoadStudy;
import dev.stemma.bench.studies.CommandRun;
import dev.stemma.bench.whole.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "The server under load. Fails if an answer is wrong.")
final class ServeLoadCommand implements Callable<Integer> {
  @Mixin Options options;

  @Option(
      names = "--model",
      paramLabel = "DIR",
      description = "With every task. Default: the bundled one.")
  @Nullable Path model;

  @Override
  public Integer call() throws IOException {
    int rounds = options.choose(options.rounds, 5, 1);
    LoadStudy.Plan plan =
        options.quick
            ? new LoadStudy.Plan(256, 64, 0, rounds)
            : new LoadStudy.Plan(768, 256, 2, rounds);
    List<String> flags =
        new ArrayList<>(
            List.of("--device", options.device, "--threads", Integer.toString(options.threads)));
    if (model != null) {
      flags.addAll(List.of("--model", model.toString()));
    }
    LoadStudy study = new LoadStudy(plan, Sample.of(options.treebank));
    options.publish("serve", study.run(CommandRun.SCRIPT, flags, options.machine()));
    return study.holds() ? 0 : 1;
  }
}
