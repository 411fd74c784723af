package dev.stemma.examples;

import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Rotary;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.AdamW;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.Layer;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameters;
import dev.stemma.nn.RmsNorm;
import dev.stemma.nn.Schedule;
import dev.stemma.tensor.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A small GPT that learns a text file from nothing, a character at a time, and then goes on. */
final class LanguageModel extends Layer {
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
    LanguageModel model = new LanguageModel(alphabet.length);
    try (Device device = Device.open();
        Parameters parameters = model.initialize(device, 1)) {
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

  private LanguageModel(int alphabet) {
    characters = add("characters", new Embedding(alphabet, WIDTH, SMALL));
    blocks = addList("blocks", LAYERS, _ -> new Block());
    norm = add("norm", new RmsNorm(WIDTH, 1e-6f));
    output = add("output", Linear.tiedTo(characters.weight()));
  }

  /** [all ids, alphabet]: after each character, a score for each that might come next. */
  private Var forward(Step step, int[][] texts) {
    Var x = characters.forward(step, texts);
    Attention attention = Attention.over(x.sequences(), HEADS).causal(); // None sees the next.
    Rotary rotary = new Rotary(step, x.sequences().positions(), HEADS, WIDTH / HEADS, 10_000);
    return output.forward(
        norm.forward(x.through(blocks, (b, h) -> b.forward(h, attention, rotary))));
  }

  /** Takes some stretches of the text, with the next characters as targets. */
  private float addGradients(Device device, int[] text, int number) {
    int[] starts = new SplittableRandom(number).ints(BATCH, 0, text.length - CONTEXT).toArray();
    int[][] inputs = new int[BATCH][];
    Arrays.setAll(inputs, i -> Arrays.copyOfRange(text, starts[i], starts[i] + CONTEXT));
    int[] targets =
        IntStream.of(starts).flatMap(at -> Arrays.stream(text, at + 1, at + 1 + CONTEXT)).toArray();
    try (Step step = Step.training(device, 1, number)) {
      Var loss = forward(step, inputs).crossEntropy(targets);
      loss.backward();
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
        Var last = forward(step, new int[][] {context}).poolLast();
        // Doubling the scores is a temperature of 0.5, which favours the likely characters.
        float[] chances = last.mul(2).softmax(-1).toArray();
        float rest = random.nextFloat() - chances[0];
        while (rest > 0 && ids[end] < chances.length - 1) {
          rest -= chances[++ids[end]];
        }
      }
    }
    return ids;
  }

  /** Attention, then a gated feed-forward block. Each reads a normalised copy and adds to x. */
  private static final class Block extends Layer {
    final RmsNorm attentionNorm = add("attention_norm", new RmsNorm(WIDTH, 1e-6f));
    final Linear qkv = addStacked(Linear.withoutBias(WIDTH, WIDTH, SMALL), "query", "key", "value");
    final Linear mix = add("mix", Linear.withoutBias(WIDTH, WIDTH, SMALL));
    final RmsNorm innerNorm = add("inner_norm", new RmsNorm(WIDTH, 1e-6f));
    final Linear gate = add("gate", Linear.withoutBias(WIDTH, 3 * WIDTH, SMALL));
    final Linear up = add("up", Linear.withoutBias(WIDTH, 3 * WIDTH, SMALL));
    final Linear down = add("down", Linear.withoutBias(3 * WIDTH, WIDTH, SMALL));

    Var forward(Var x, Attention attention, Rotary rotary) {
      List<Var> parts = qkv.forward(attentionNorm.forward(x)).chunk(3, 1);
      Var q = rotary.rotate(parts.get(0));
      Var k = rotary.rotate(parts.get(1));
      Var mixed = x.add(mix.forward(attention.attend(q, k, parts.get(2))));

      Var normal = innerNorm.forward(mixed);
      return mixed.add(down.forward(gate.forward(normal).silu().mul(up.forward(normal))));
    }
  }
}
