package dev.stemma.examples;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Fine-tunes BERT on lines of "label TAB sentence", and tests it on the last quarter of them. */
record Classifier(Device device, Encoder bert, Linear output, List<String> labels) {
  public static void main(String[] encoderAndFile) throws Exception {
    run(encoderAndFile[0], Files.readAllLines(Path.of(encoderAndFile[1])), 3, 5e-5);
  }

  static double run(String encoder, List<String> lines, int epochs, double rate) {
    List<String[]> all = lines.stream().map(line -> line.split("\t", 2)).toList();
    List<String[]> train = all.subList(0, all.size() * 3 / 4);
    List<String[]> test = all.subList(train.size(), all.size());
    List<String> labels = all.stream().map(line -> line[0]).distinct().toList();
    try (Device device = Device.open();
        Encoder bert = Encoder.load(device, encoder, EncoderOptions.defaults())) {
      var output = new Linear(bert.hiddenSize(), labels.size(), Initializer.zeros());
      Parameters head = output.initialize(device, 1); // Closing the device frees it.
      var model = new Classifier(device, bert, output, labels);
      var rates = AdamW.builder().train(bert.parameters(), rate).train(head, 20 * rate);
      try (AdamW optimizer = rates.clipNorm(1).lazyEmbeddings(true).build(device)) {
        for (int epoch = 1, number = 0; epoch <= epochs; epoch++) {
          for (List<String[]> batch : train.stream().gather(Gatherers.windowFixed(8)).toList()) {
            model.addGradients(batch, number++);
            optimizer.update();
          }
          System.out.printf("Epoch %d: %.0f%% right%n", epoch, 100 * model.accuracy(test));
        }
      }
      return model.accuracy(test);
    }
  }

  /** [sentences, labels], from the state of each sentence's first piece, [CLS]. */
  Var logits(Step step, List<String[]> batch) {
    int[][] ids = batch.stream().map(s -> bert.tokenizer().encode(s[1])).toArray(int[][]::new);
    int[] lengths = Stream.of(ids).mapToInt(sentence -> sentence.length).toArray();
    return output.forward(Var.of(step, bert.encode(step, ids)).over(lengths).poolFirst());
  }

  void addGradients(List<String[]> batch, int number) {
    int[] targets = batch.stream().mapToInt(line -> labels.indexOf(line[0])).toArray();
    try (Step step = Step.training(device, 1, number)) {
      logits(step, batch).crossEntropy(targets).backward();
    }
  }

  double accuracy(List<String[]> lines) {
    return lines.stream().filter(this::isRight).count() / (double) lines.size();
  }

  boolean isRight(String[] line) {
    try (Step step = Step.inference(device)) {
      int chosen = logits(step, List.<String[]>of(line)).argmax(1).toIntArray()[0];
      return labels.get(chosen).equals(line[0]);
    }
  }
}
