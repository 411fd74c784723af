package dev.stemma.train;

import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Step;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A user's own model, on public API alone. It learns the remainders of numbers by three. */
final class Remainders {
  static final List<Integer> NUMBERS = IntStream.range(0, 21).boxed().toList();

  final Parameters parameters;
  private final Device device;
  private final Embedding numbers;
  private final Linear output;

  Remainders(Device device, long seed) {
    this.device = device;
    parameters = new Parameters(device);
    numbers = new Embedding(parameters.names().under("numbers"), 21, 8, Initializer.normal(1));
    output = new Linear(parameters.names().under("output"), 8, 3, Initializer.normal(0.1f));
    parameters.initialize(seed);
  }

  /** Six steps an epoch, the last with one example. */
  TrainingLoop.Builder<Integer> loop() {
    return TrainingLoop.of(device, Batches.shuffled(NUMBERS, 4, 1), Loss.of(this::loss))
        .train(parameters, 0.05);
  }

  Tensor loss(Step step, List<Integer> batch) {
    Step rows = step.over(Offsets.of(step.scope(), batch.stream().mapToInt(_ -> 1).toArray()));
    Tensor vectors = numbers.apply(step, batch.stream().mapToInt(n -> n).toArray());
    Tensor logits = output.apply(step, Elementwise.dropout(rows, vectors, 0.2f));
    return Losses.crossEntropy(step, logits, batch.stream().mapToInt(n -> n % 3).toArray());
  }

  double meanLoss() {
    try (Step step = Step.inference(device)) {
      return loss(step, NUMBERS).item() / NUMBERS.size();
    }
  }

  float[] weights() {
    List<Float> all = new ArrayList<>();
    for (Tensor value : parameters.valuesByName().values()) {
      for (float weight : value.toArray()) {
        all.add(weight);
      }
    }
    float[] flat = new float[all.size()];
    IntStream.range(0, flat.length).forEach(i -> flat[i] = all.get(i));
    return flat;
  }
}
