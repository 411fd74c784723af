package dev.stemma.examples;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Lora;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Safetensors;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.EncoderPass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/**
 * Teaches a frozen encoder to label lines of "label TAB sentence" through LoRA, tests it on the
 * last quarter of them, and saves it as an ordinary checkpoint.
 */
record LoraClassifier(Device device, Encoder encoder, Linear output, List<String> labels) {
  /** Each layer's queries and values, under the names of several families. */
  private static final String ADAPTED = ".*\\.(query|value|q_lin|v_lin|q|v|Wqkv)\\.weight";

  public static void main(String[] encoderFileAndFolder) throws IOException {
    List<String> lines = Files.readAllLines(Path.of(encoderFileAndFolder[1]));
    Path folder = Files.createDirectory(Path.of(encoderFileAndFolder[2]));
    run(encoderFileAndFolder[0], lines, 4, 2e-3, folder);
  }

  static double run(String name, List<String> lines, int epochs, double rate, Path folder) {
    List<String[]> all = lines.stream().map(line -> line.split("\t", 2)).toList();
    List<String[]> train = all.subList(0, all.size() * 3 / 4);
    List<String[]> test = all.subList(train.size(), all.size());
    List<String> labels = all.stream().map(line -> line[0]).distinct().toList();

    try (Device device = Device.open();
        Encoder encoder = Encoder.load(device, name, EncoderOptions.defaults());
        // This freezes the encoder, which then takes no memory for gradients or moments.
        Lora lora =
            Lora.attach(encoder.parameters(), weight -> weight.matches(ADAPTED), 8, 16, 1)) {
      var output = new Linear(encoder.hiddenSize(), labels.size(), Initializer.zeros());
      Parameters head = output.initialize(device, 1); // Closing the device frees it.
      var model = new LoraClassifier(device, encoder, output, labels);
      System.out.printf(
          "Training %,d weights beside %,d frozen ones%n",
          lora.parameters().count() + head.count(), encoder.parameters().count());

      var settings = AdamW.builder().train(lora.parameters(), rate).train(head, rate).clipNorm(1);
      try (AdamW optimizer = settings.build(device)) {
        for (int epoch = 1, number = 0; epoch <= epochs; epoch++) {
          for (List<String[]> batch : train.stream().gather(Gatherers.windowFixed(8)).toList()) {
            try (Step step = Step.training(device, 1, number++)) {
              model.logits(step, batch).crossEntropy(model.gold(batch)).backward();
            }
            optimizer.update();
          }
          System.out.printf("Epoch %d: %.0f%% right%n", epoch, 100 * model.accuracy(test));
        }
      }

      encoder.save(folder); // With the adapters added to its weights.
      Safetensors.write(folder.resolve("head.safetensors"), head.valuesByName());
      double accuracy = model.accuracy(test);
      System.out.printf("Saved in %s: %.0f%% right%n", folder, 100 * accuracy);
      return accuracy;
    }
  }

  /** [sentences, labels], from the mean of each sentence's pieces. */
  Var logits(Step step, List<String[]> batch) {
    EncoderPass pass =
        encoder.begin(
            step,
            batch.stream()
                .map(line -> encoder.tokenizer().encode(line[1], encoder.maxPieces()))
                .toList());
    Var states = Var.of(step, pass.advanceTo(encoder.layerCount())).over(pass.sequences());
    return output.forward(states.poolMean());
  }

  int[] gold(List<String[]> batch) {
    return batch.stream().mapToInt(line -> labels.indexOf(line[0])).toArray();
  }

  double accuracy(List<String[]> lines) {
    long right = 0;
    for (List<String[]> batch : lines.stream().gather(Gatherers.windowFixed(32)).toList()) {
      try (Step step = Step.inference(device)) {
        int[] chosen = logits(step, batch).argmax(1).toIntArray();
        int[] gold = gold(batch);
        right += IntStream.range(0, gold.length).filter(i -> chosen[i] == gold[i]).count();
      }
    }
    return (double) right / lines.size();
  }
}
