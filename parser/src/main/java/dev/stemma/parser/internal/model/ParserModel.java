package dev.stemma.parser.internal.model;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Parameters;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.internal.io.Column;
import dev.stemma.parser.internal.tags.Lexicon;
import dev.stemma.parser.internal.tags.Typography;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Partition;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.transformer.Encoder;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An encoder and the heads that read its word vectors. Threads may parse with it together. */
public final class ParserModel implements AutoCloseable {

  /** Every kind of head. Each may read what those before it have found. */
  private static final List<Head.Factory> KINDS = List.of(TreeHead::of, TagHead::of, GraphHead::of);

  /** A pass's arc scores are [its positions, those of its longest sentence]. */
  private static final int MOST_PAIRS = 2 << 20;

  private final Device device;
  private final Encoder encoder;
  private final ModelSettings settings;
  private final Lexicon lexicon;
  private final Parameters heads;
  private final Windows windows;
  private final WordEncoder wordEncoder;
  private final List<Head> tasks;
  private Precision arithmetic;

  /** Takes over the encoder. The caller then loads or initialises the {@link #heads}. */
  public ParserModel(Device device, Encoder encoder, ModelSettings settings) {
    this(device, encoder, settings, Lexicon.EMPTY);
  }

  public ParserModel(Device device, Encoder encoder, ModelSettings settings, Lexicon lexicon) {
    this.lexicon = lexicon;
    this.device = device;
    this.arithmetic = arithmeticOn(device);
    this.encoder = encoder;
    this.settings = settings;
    this.windows = new Windows(encoder, settings.pooling());
    this.heads = new Parameters(device);
    this.wordEncoder = heads.names().add(new WordEncoder(encoder, settings));
    this.tasks =
        KINDS.stream()
            .flatMap(kind -> Stream.ofNullable(kind.of(encoder.hiddenSize(), settings, lexicon)))
            .toList();
    tasks.forEach(head -> heads.names().under(head.name()).add(head));
  }

  /** That of a parse. A GPU's attention follows it. On the CPU, each frozen weight has its own. */
  public static Precision arithmeticOn(Device device) {
    return device.traits().asynchronous() ? Precision.BF16 : Backend.of(device).arithmetic();
  }

  /** Has later parses compute as a training does. */
  public void parseIn(Precision arithmetic) {
    this.arithmetic = arithmetic;
  }

  public Device device() {
    return device;
  }

  public Encoder encoder() {
    return encoder;
  }

  public ModelSettings settings() {
    return settings;
  }

  /** The columns that it fills for these tasks. */
  public Set<Column> columns(Set<Task> wanted) {
    return tasks.stream()
        .filter(head -> wanted.contains(head.task()))
        .flatMap(head -> head.columns().stream())
        .collect(Collectors.toSet());
  }

  public Lexicon lexicon() {
    return lexicon;
  }

  /** All parameters but the encoder's. */
  public Parameters heads() {
    return heads;
  }

  /** The pieces that keep the device busy. More at once would only take memory. */
  public int piecesPerPass() {
    return device.traits().batchPieces();
  }

  /** Ends training for good, so that the device may pack the weights. */
  public void freeze(Function<String, Precision> arithmetic) {
    encoder.parameters().freeze(arithmetic);
    heads.freeze(name -> arithmetic.apply("heads." + name));
  }

  public Example prepare(Sentence sentence) {
    Sentence seen = settings.foldsTypography() ? Typography.fold(sentence) : sentence;
    return new Example(sentence, seen, windows.of(seen));
  }

  /** The loss on gold sentences, summed over their words. */
  public Tensor loss(Step step, List<Example> batch) {
    Words words = wordEncoder.encode(step, batch, piecesPerPass());
    List<Sentence> gold = batch.stream().map(Example::seen).toList();
    return tasks.stream()
        .map(head -> head.loss(words, gold))
        .reduce(Var::add)
        .orElseThrow()
        .tensor();
  }

  /** Parses a batch of a {@link dev.stemma.tensor.Runner}, which halves one that has no room. */
  public List<Sentence> parse(List<Example> batch, Decoding decoding) {
    int longest = batch.stream().mapToInt(Example::positions).max().orElse(1);
    try {
      return Partition.of(batch, Example::positions, MOST_PAIRS / longest).stream()
          .flatMap(run -> pass(run, decoding).stream())
          .toList();
    } catch (OutOfDeviceMemoryException e) {
      throw batch.size() == 1 ? doesNotFit(batch.getFirst()) : e;
    }
  }

  /** Says what to change when one sentence alone is too much for the device. */
  public OutOfDeviceMemoryException doesNotFit(Example example) {
    return new OutOfDeviceMemoryException(
        ("A sentence of %d words does not fit in the %s device's memory. Split the sentence, train"
                + " with a smaller `encoder` or fewer `layers`, or choose another `device`.")
            .formatted(example.sentence().words().size(), device.name()));
  }

  @Override
  public void close() {
    heads.close();
    encoder.close();
  }

  private List<Sentence> pass(List<Example> batch, Decoding decoding) {
    try (Step step = Step.inference(device).withArithmetic(arithmetic)) {
      Words words = wordEncoder.encode(step, batch, piecesPerPass());
      return new BatchParse(step, words, batch, decoding, settings).by(tasks);
    }
  }
}
