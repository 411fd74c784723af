package dev.stemma.examples;

import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameters;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.EncoderOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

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
        Encoder bert = Encoder.load(device, encoder, EncoderOptions.defaults());
        Parameters head = new Parameters(device)) {
      var output = new Linear(head.names(), bert.hiddenSize(), labels.size(), Initializer.zeros());
      head.initialize(1);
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
  Tensor logits(Step step, List<String[]> batch) {
    int[][] ids = batch.stream().map(s -> bert.tokenizer().encode(s[1])).toArray(int[][]::new);
    int[] firstRows = new int[ids.length]; // Sentences follow one another, with no padding.
    for (int i = 1; i < ids.length; i++) {
      firstRows[i] = firstRows[i - 1] + ids[i - 1].length;
    }
    return output.apply(step, Rows.gather(step, bert.encode(step, ids), firstRows));
  }

  void addGradients(List<String[]> batch, int number) {
    int[] targets = batch.stream().mapToInt(line -> labels.indexOf(line[0])).toArray();
    try (Step step = Step.training(device, 1, number)) {
      step.backward(Losses.crossEntropy(step, logits(step, batch), targets));
    }
  }

  double accuracy(List<String[]> lines) {
    return lines.stream().filter(this::isRight).count() / (double) lines.size();
  }

  boolean isRight(String[] line) {
    try (Step step = Step.inference(device)) {
      float[] scores = logits(step, List.<String[]>of(line)).toArray();
      int gold = labels.indexOf(line[0]);
      return IntStream.range(0, scores.length).allMatch(i -> i == gold || scores[i] < scores[gold]);
    }
  }
}
