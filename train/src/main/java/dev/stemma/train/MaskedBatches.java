package dev.stemma.train;

import dev.stemma.parser.Input;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.train.internal.data.GoldCorpus;
import dev.stemma.train.internal.data.ShuffleBuffer;
import dev.stemma.train.internal.loop.SettingNames;
import dev.stemma.transformer.task.MaskedLanguageModel;
import dev.stemma.transformer.task.MaskedText;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * Raw text for a {@link MaskedLanguageModel}, read from its files in each epoch, so that memory
 * does not grow with them. Neighbouring lines are joined into passages, which are shuffled and
 * masked anew in each epoch.
 *
 * {@snippet :
 * var batches = new MaskedBatches(model, List.of(Input.of(Path.of("notes.txt"))), 16, 1);
 * TrainingLoop.of(device, batches, Loss.of(model::loss, MaskedText::count))
 * }
 */
public final class MaskedBatches implements Batches<MaskedText> {
  private static final int SHUFFLED_CHARACTERS = 16 << 20;

  /** A piece has about four characters, so most passages fit one sequence of up to 512. */
  private static final int CHARACTERS_PER_PIECE = 3;

  /** Ends a reading that has no other way to stop. */
  private static final class Enough extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final MaskedLanguageModel model;
  private final List<Input> files;
  private final int size;
  private final long seed;

  /**
   * Reads nothing yet.
   *
   * @param files of raw text or tables. They are read several times, so none may be a stream
   * @param size the sequences in a batch
   */
  public MaskedBatches(MaskedLanguageModel model, List<Input> files, int size, long seed) {
    this.model = model;
    this.files = List.copyOf(files);
    this.size = (int) SettingNames.requirePositive("A batch's size", size);
    this.seed = seed;
  }

  @Override
  public void forEach(int epoch, Predicate<List<MaskedText>> taker) {
    RandomGenerator random = new SplittableRandom(new SplittableRandom(seed).nextLong() + epoch);
    List<MaskedText> batch = new ArrayList<>();
    Runnable handOut =
        () -> {
          if (!taker.test(List.copyOf(batch))) {
            throw new Enough();
          }
          batch.clear();
        };
    var passages =
        new ShuffleBuffer<String>(
            SHUFFLED_CHARACTERS,
            String::length,
            random.nextLong(),
            passage -> {
              for (MaskedText example : model.mask(passage, random.nextLong())) {
                batch.add(example);
                if (batch.size() == size) {
                  handOut.run();
                }
              }
              return true;
            });
    try {
      GoldCorpus.shuffle(files, random.nextLong()).forEach(file -> read(file, passages::add));
      passages.drain();
      if (!batch.isEmpty()) {
        handOut.run();
      }
    } catch (Enough _) {
      // The taker has all that it wants.
    }
  }

  private void read(Input file, Consumer<String> passages) {
    int enough = CHARACTERS_PER_PIECE * Math.min(512, model.maxPieces());
    StringBuilder passage = new StringBuilder();
    file.forEachText(
        (_, line) -> {
          String text = line.strip();
          if (!passage.isEmpty() && !text.isEmpty() && passage.length() + text.length() > enough) {
            passages.accept(passage.toString());
            passage.setLength(0);
          }
          passage.append(passage.isEmpty() ? "" : " ").append(text);
        },
        () -> {});
    if (passage.isEmpty()) {
      throw new InvalidInputException(file.name() + ": there is no text in it. Name another file.");
    }
    passages.accept(passage.toString());
  }
}
