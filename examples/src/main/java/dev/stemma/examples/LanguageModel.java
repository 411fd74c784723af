package dev.stemma.examples;

import static dev.stemma.autograd.Elementwise.add;
import static dev.stemma.autograd.Elementwise.multiply;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Losses;
import dev.stemma.autograd.Reductions;
import dev.stemma.autograd.Rotary;
import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.RmsNorm;
import dev.stemma.nn.Schedule;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A small GPT that learns a text file from nothing, a character at a time, and then goes on. */
final class LanguageModel {
  private static final int WIDTH = 64;
  private static final int HEADS = 4;
  private static final int LAYERS = 2;
  private static final int CONTEXT = 48;
  private static final int BATCH = 8;
  private static final Initializer SMALL = Initializer.normal(0.05);

  private final Embedding characters;
  private final List<Block> blocks;
  private final RmsNorm norm;
  private final Linear output;

  public static void main(String[] fileAndSteps) throws IOException {
    String text = Files.readString(Path.of(fileAndSteps[0]));
    System.out.println(run(text, Integer.parseInt(fileAndSteps[1]), 400));
  }

  /** Trains, and returns the text's first characters with so many of the model's own after them. */
  static String run(String text, int steps, int length) {
    int[] alphabet = text.codePoints().distinct().sorted().toArray();
    int[] ids = text.codePoints().map(c -> Arrays.binarySearch(alphabet, c)).toArray();
    if (ids.length <= CONTEXT) {
      throw new IllegalArgumentException("The text needs more than " + CONTEXT + " characters");
    }
    try (Device device = Device.open();
        Parameters parameters = new Parameters(device)) {
      LanguageModel model = new LanguageModel(parameters.names(), alphabet.length);
      parameters.initialize(1);
      var settings = AdamW.builder().train(parameters, 1e-2).clipNorm(1);
      try (AdamW optimizer =
          settings.schedule(Schedule.warmUpThenDecay(steps, 0.1)).build(device)) {
        for (int number = 0; number < steps; number++) {
          float loss = model.addGradients(device, ids, number);
          optimizer.update();
          if (number % 100 == 0 || number == steps - 1) {
            System.out.printf("Step %d: %.2f nats a character%n", number, loss);
          }
        }
      }
      parameters.freeze();
      int[] written = model.write(device, Arrays.copyOf(ids, 8), length);
      return new String(IntStream.of(written).map(id -> alphabet[id]).toArray(), 0, written.length);
    }
  }

  /** Declares the parameters. The last layer has none of its own: it shares the embeddings. */
  private LanguageModel(Names names, int alphabet) {
    characters = new Embedding(names.under("characters"), alphabet, WIDTH, SMALL);
    blocks = IntStream.range(0, LAYERS).mapToObj(i -> new Block(names.under("block" + i))).toList();
    norm = new RmsNorm(names.under("norm"), WIDTH, 1e-6f);
    output = Linear.tiedTo(characters.weight());
  }

  /** [ids, alphabet]: after each character, a score for each that might come next. */
  private Tensor logits(Step step, int[] ids, int... lengths) {
    Offsets sequences = Offsets.of(step.scope(), lengths);
    Attention attention = Attention.over(sequences, HEADS).causal(); // No character sees the next.
    Rotary rotary = new Rotary(step, sequences.positions(), HEADS, WIDTH / HEADS, 10_000);
    Tensor x = characters.apply(step, ids);
    for (Block block : blocks) {
      x = block.apply(step, x, attention, rotary);
    }
    return output.apply(step, norm.apply(step, x));
  }

  /** Takes some stretches of the text, one after the other, with the next characters as targets. */
  private float addGradients(Device device, int[] text, int number) {
    int[] places =
        new SplittableRandom(number)
            .ints(BATCH, 0, text.length - CONTEXT)
            .flatMap(start -> IntStream.range(start, start + CONTEXT))
            .toArray();
    int[] inputs = IntStream.of(places).map(place -> text[place]).toArray();
    int[] targets = IntStream.of(places).map(place -> text[place + 1]).toArray();
    int[] lengths = IntStream.range(0, BATCH).map(_ -> CONTEXT).toArray();
    try (Step step = Step.training(device, 1, number)) {
      Tensor sum = Losses.crossEntropy(step, logits(step, inputs, lengths), targets);
      Tensor loss = Elementwise.scale(step, sum, 1f / targets.length);
      step.backward(loss);
      return loss.item();
    }
  }

  /** Draws one character after the other, each from what the model expects after the last ones. */
  private int[] write(Device device, int[] prompt, int length) {
    RandomGenerator random = new SplittableRandom(1);
    int[] ids = Arrays.copyOf(prompt, prompt.length + length);
    for (int end = prompt.length; end < ids.length; end++) {
      int[] context = Arrays.copyOfRange(ids, Math.max(0, end - CONTEXT), end);
      try (Step step = Step.inference(device)) {
        Tensor last = Rows.gather(step, logits(step, context, context.length), context.length - 1);
        // Doubling the scores is a temperature of 0.5, which favours the likely characters.
        float[] chances = Reductions.softmax(step, Elementwise.scale(step, last, 2)).toArray();
        float rest = random.nextFloat() - chances[0];
        while (rest > 0 && ids[end] < chances.length - 1) {
          rest -= chances[++ids[end]];
        }
      }
    }
    return ids;
  }

  /** Attention, then a gated feed-forward block. Each reads a normalised copy and adds to x. */
  private static final class Block {
    private final RmsNorm attentionNorm;
    private final Linear query;
    private final Linear key;
    private final Linear value;
    private final Linear attentionOutput;
    private final RmsNorm innerNorm;
    private final Linear gate;
    private final Linear up;
    private final Linear down;

    Block(Names names) {
      attentionNorm = new RmsNorm(names.under("attention_norm"), WIDTH, 1e-6f);
      query = Linear.withoutBias(names.under("query"), WIDTH, WIDTH, SMALL);
      key = Linear.withoutBias(names.under("key"), WIDTH, WIDTH, SMALL);
      value = Linear.withoutBias(names.under("value"), WIDTH, WIDTH, SMALL);
      attentionOutput = Linear.withoutBias(names.under("output"), WIDTH, WIDTH, SMALL);
      innerNorm = new RmsNorm(names.under("inner_norm"), WIDTH, 1e-6f);
      gate = Linear.withoutBias(names.under("gate"), WIDTH, 3 * WIDTH, SMALL);
      up = Linear.withoutBias(names.under("up"), WIDTH, 3 * WIDTH, SMALL);
      down = Linear.withoutBias(names.under("down"), 3 * WIDTH, WIDTH, SMALL);
    }

    Tensor apply(Step step, Tensor x, Attention attention, Rotary rotary) {
      Tensor normal = attentionNorm.apply(step, x);
      Tensor q = rotary.rotate(step, query.apply(step, normal));
      Tensor k = rotary.rotate(step, key.apply(step, normal));
      Tensor attended = attention.attend(step, q, k, value.apply(step, normal));
      Tensor mixed = add(step, x, attentionOutput.apply(step, attended));

      normal = innerNorm.apply(step, mixed);
      Tensor inner =
          multiply(step, gate.apply(step, normal, Activation.SILU), up.apply(step, normal));
      return add(step, mixed, down.apply(step, inner));
    }
  }
}
