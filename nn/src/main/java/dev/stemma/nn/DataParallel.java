package dev.stemma.nn;

import dev.stemma.autograd.Step;
import dev.stemma.nn.Parameter.Kind;
import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.Communicator;
import dev.stemma.tensor.spi.RowSegments;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Keeps the copies of a model in several processes equal, as PyTorch's {@code
 * DistributedDataParallel} does, but it sums the gradients. For each batch, every rank calls {@link
 * #begin}, {@link #backward} for its last pass if it has any, and {@link #finish}, and then
 * updates.
 */
public final class DataParallel implements AutoCloseable {
  /** 8 MB: large enough to fill a link, and small enough that the first leaves early. */
  private static final int BUCKET_ELEMENTS = 2 << 20;

  private final Backend device;
  private final ProcessGroup group;
  private final List<Parameters> sets;
  private final List<Parameter> parameters;
  private final Communicator communicator;

  /** In about the order in which a backward pass finishes them. All ranks keep to it. */
  private final List<Tensor> buckets = new ArrayList<>();

  /** Of these, only the rows that some rank has used are sent. */
  private final List<Parameter> tables = new ArrayList<>();

  private int sent;

  /**
   * Gives every rank the values of rank 0.
   *
   * @param sets in the order of their use in a forward pass
   * @throws InvalidInputException if the ranks' devices or the sizes of their models differ
   */
  public DataParallel(Device device, ProcessGroup group, List<Parameters> sets) {
    this.device = Backend.of(device);
    this.group = group;
    this.sets = sets.stream().flatMap(set -> set.trainedSets().stream()).distinct().toList();
    this.parameters = this.sets.stream().flatMap(set -> set.declared().stream()).toList();
    this.sets.reversed().forEach(this::addBuckets);
    long kind = List.of(device.name(), sets.stream().map(Parameters::count).toList()).hashCode();
    long[] bits = {kind, ~kind};
    group.or(bits);
    if ((bits[0] & bits[1]) != 0) {
      throw new InvalidInputException(
          "The ranks differ in their models or their devices. Rank %d has the %s device."
              .formatted(group.rank(), device.name()));
    }
    communicator = this.device.communicator(group);
    for (Parameters set : this.sets) {
      set.declared().stream()
          .map(each -> each.storage().buffer())
          .distinct()
          .forEach(this::broadcast);
      set.replicas = this;
    }
  }

  /** Begins a batch. */
  public void begin() {
    sent = 0;
    parameters.forEach(Parameter::forgetUse);
  }

  /** Runs this rank's last backward pass of the batch, and sends gradients as they become final. */
  public void backward(Step step, Tensor loss) {
    step.backward(loss, this::sendAllBut);
  }

  /**
   * Sums the rest of the gradients, and the loss.
   *
   * @param complete false if this rank's passes failed, as for lack of memory
   * @return whether they were complete on every rank. If not, all discard them and begin again
   */
  public boolean finish(Tensor loss, boolean complete) {
    sendAllBut(List.of());
    try (Scope scope = device.scope()) {
      List<Runnable> scatters = new ArrayList<>();
      boolean allComplete = uniteRows(complete);
      try {
        communicator.allReduce(loss);
        tables.forEach(table -> scatters.add(sendRows(table, scope)));
      } finally {
        communicator.await();
      }
      scatters.forEach(Runnable::run);
      return allComplete;
    }
  }

  @Override
  public void close() {
    sets.forEach(set -> set.replicas = null);
    communicator.close();
  }

  /** Adding -0 changes no float, not even the sign of a zero. */
  void broadcast(Tensor x) {
    if (group.rank() > 0) {
      device.fill(x, -0f);
    }
    communicator.allReduce(x);
    communicator.await();
  }

  private void addBuckets(Parameters set) {
    for (Kind kind : List.of(Kind.WEIGHT, Kind.BIAS)) {
      for (FlatRun run : set.runs().reversed()) {
        long end = run.kind() == kind ? run.gradients().size() : 0;
        for (; end > 0; end -= BUCKET_ELEMENTS) {
          int length = (int) Math.min(BUCKET_ELEMENTS, end);
          buckets.add(run.gradients().region(end - length, length));
        }
      }
    }
    set.declared().stream().filter(parameter -> parameter.kind == Kind.TABLE).forEach(tables::add);
  }

  private void sendAllBut(List<Tensor> unfinished) {
    while (sent < buckets.size()
        && unfinished.stream().noneMatch(gradient -> overlap(gradient, buckets.get(sent)))) {
      communicator.allReduce(buckets.get(sent++));
    }
  }

  private static boolean overlap(Tensor a, Tensor b) {
    return a.address() < b.address() + b.size() * Float.BYTES
        && b.address() < a.address() + a.size() * Float.BYTES;
  }

  /**
   * A lazy optimiser must update the same rows everywhere, and any the same parameters. The message
   * has a word for a failure, a bit for each parameter that was reached, and for each table a word
   * that says if it is shared, and then a bit for each row.
   */
  private boolean uniteRows(boolean complete) {
    int flags = Math.ceilDiv(parameters.size(), Long.SIZE);
    long[] bits = new long[1 + flags + tables.stream().mapToInt(table -> 1 + words(table)).sum()];
    bits[0] = complete ? 0 : 1;
    for (int i = 0; i < parameters.size(); i++) {
      bits[1 + i / Long.SIZE] |= parameters.get(i).isReached ? 1L << i : 0;
    }
    int at = 1 + flags;
    for (Parameter table : tables) {
      long[] own = table.touchedRows.toLongArray();
      bits[at] = table.isShared ? 1 : 0;
      System.arraycopy(own, 0, bits, at + 1, own.length);
      at += 1 + words(table);
    }
    group.or(bits);
    BitSet reached = BitSet.valueOf(LongBuffer.wrap(bits, 1, flags));
    reached.stream().forEach(i -> parameters.get(i).isReached = true);
    at = 1 + flags;
    for (Parameter table : tables) {
      table.isShared = bits[at] != 0;
      table.touchedRows.or(BitSet.valueOf(LongBuffer.wrap(bits, at + 1, words(table))));
      at += 1 + words(table);
    }
    return bits[0] == 0;
  }

  private static int words(Parameter table) {
    return Math.ceilDiv(table.stackedShape()[0], Long.SIZE);
  }

  /** Returns what puts the summed rows back. */
  private Runnable sendRows(Parameter table, Scope scope) {
    if (table.isShared || table.parts.size() > 1) {
      table.parts.stream()
          .filter(p -> p.trainable)
          .forEach(p -> communicator.allReduce(p.gradient()));
      return () -> {};
    }
    Part part = table.parts.getFirst();
    int count = table.touchedRows.cardinality();
    if (count == 0 || !part.trainable) {
      return () -> {};
    }
    Tensor rows = scope.ofInts(table.touchedRows.stream().toArray());
    Tensor starts = scope.ofInts(IntStream.rangeClosed(0, count).toArray());
    Tensor places = starts.region(0, count);
    Tensor ones = scope.filled(1, count);
    Tensor packed = scope.empty(count, part.gradient().columns());
    device.segmentSum(part.gradient(), new RowSegments(places, starts, rows, ones), packed, false);
    communicator.allReduce(packed);
    return () ->
        device.segmentSum(
            packed, new RowSegments(rows, starts, places, ones), part.gradient(), false);
  }
}
