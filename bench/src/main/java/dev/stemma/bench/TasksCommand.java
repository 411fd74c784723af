package dev.stemma.bench;

import dev.stemma.bench.peers.TaskComparison;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "tasks",
    description = "Masked words, answers and zero-shot labels against ONNX Runtime and PyTorch.")
final class TasksCommand implements Callable<Integer> {
  @Mixin Options options;

  @Override
  public Integer call() throws IOException {
    var comparison = new TaskComparison(options.settings(), options.measurement());
    options.publish(
        "tasks-" + options.settings().encoderName(), comparison.run(options.quick ? 16 : 64));
    return 0;
  }
}
