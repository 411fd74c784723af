package dev.stemma.nn;

import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Devices;
import dev.stemma.tensor.spi.Backend;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What an optimiser updates: stretches of flat buffers, each with its settings and its state. */
final class Spans implements AutoCloseable {
  /** Parts that lie side by side. Its tensors are flat, unless it is one part or one parameter. */
  record Span(List<Part> parts, double rate, float decay, List<Tensor> state) {
    Parameter parameter() {
      return parts.getFirst().parameter();
    }

    Tensor weights() {
      return parameter().storage().buffer().region(parts.getFirst().offset(), shapeOf(parts));
    }

    Tensor gradients() {
      return parts.getFirst().gradientsFromHere(shapeOf(parts));
    }

    boolean isTable() {
      return parameter().kind == Parameter.Kind.TABLE && parts.equals(parameter().parts);
    }

    Span only(List<Part> some) {
      long offset = some.getFirst().offset() - parts.getFirst().offset();
      return new Span(
          some, rate, decay, state.stream().map(all -> all.region(offset, shapeOf(some))).toList());
    }
  }

  /** A span's turn to move, for the {@code number}th time. */
  record Turn(Span span, long number) {}

  /** In a checkpoint, how many updates a parameter has sat out, if any. */
  private static final String IDLE = ".idle";

  private final Scope scope;
  private final List<Span> all = new ArrayList<>();
  private final Map<String, Tensor> stateByName = new LinkedHashMap<>();
  private final Map<Parameters, List<FlatRun>> sets = new LinkedHashMap<>();
  private final Map<Part, String> keys = new LinkedHashMap<>();
  private final Map<Part, Long> moves = new HashMap<>();
  private final Map<Part, Tensor> idleCounts = new HashMap<>();
  private final OptimizerSettings settings;
  private final List<String> stateNames;
  private long updates;

  /** With {@code join}, a span is as long as it can be, so that an update takes few kernels. */
  Spans(Device device, OptimizerSettings settings, List<String> stateNames, boolean join) {
    this.scope = device.lastingScope();
    this.settings = settings;
    this.stateNames = stateNames;
    Map<Part, ParameterGroup> groupOf = groups();
    int number = 0;
    for (List<FlatRun> runs : sets.values()) {
      for (FlatRun run : runs) {
        Devices.requireSame("The optimiser", device, run.gradients());
        for (List<Part> parts :
            FlatRun.cut(
                run.parts(), (a, b) -> join && Objects.equals(groupOf.get(a), groupOf.get(b)))) {
          ParameterGroup group = groupOf.get(parts.getFirst());
          if (group != null) {
            add(parts, group, number + ".");
          }
        }
      }
      number++;
    }
    if (all.isEmpty()) {
      throw new IllegalArgumentException(
          "There is nothing to train: all of the optimiser's parameters are frozen");
    }
  }

  List<Span> all() {
    sets.forEach(
        (parameters, runs) -> {
          if (!isCurrent(parameters, runs)) {
            throw new IllegalStateException(
                "Parameters were frozen or unfrozen. Build a new optimiser.");
          }
        });
    return all;
  }

  /** The schedule's factor for the next update. */
  double factor() {
    return settings.schedule().factor(updates);
  }

  /**
   * Counts an update, and returns what it moves. As in PyTorch, a parameter that no backward pass
   * has reached stays as it is, and so do its state and its own count.
   */
  List<Turn> next() {
    Map<Part, Long> numbers = new HashMap<>();
    for (Part part : keys.keySet()) {
      numbers.put(part, hasGradient(part) ? moves.merge(part, 1L, Long::sum) : 0);
    }
    List<Turn> turns = new ArrayList<>();
    for (Span span : all()) {
      for (List<Part> alike :
          FlatRun.cut(span.parts, (a, b) -> Objects.equals(numbers.get(a), numbers.get(b)))) {
        long number = numbers.getOrDefault(alike.getFirst(), 0L);
        if (number > 0) {
          turns.add(new Turn(span.only(alike), number));
        }
      }
    }
    updates++;
    return turns;
  }

  /** Under names such as {@code 0.layer.weight.m}, where 0 counts the sets of parameters. */
  Map<String, Tensor> moments() {
    return new LinkedHashMap<>(stateByName);
  }

  Map<String, Tensor> state() {
    Map<String, Tensor> state = moments();
    keys.forEach(
        (part, key) -> {
          long idle = updates - moves.getOrDefault(part, 0L);
          if (idle > 0) {
            idleCount(part).set((float) (idle >> 24), (float) (idle & 0xffffff)); // Both exact.
            state.put(key + IDLE, idleCount(part));
          }
        });
    return state;
  }

  void restore(NamedTensors saved, long updatesDone) {
    stateByName.forEach(saved::read);
    updates = updatesDone;
    keys.forEach(
        (part, key) -> {
          long idle = 0;
          if (saved.names().contains(key + IDLE)) {
            saved.read(key + IDLE, idleCount(part));
            float[] halves = idleCount(part).toArray();
            idle = ((long) halves[0] << 24) + (long) halves[1];
          }
          moves.put(part, updatesDone - idle);
        });
  }

  /** A GPU sums a norm in no fixed order, and replicas that clip by their own would drift apart. */
  void agreeOn(Tensor squaredNorm) {
    sets.keySet().stream()
        .flatMap(parameters -> Stream.ofNullable(parameters.replicas))
        .findFirst()
        .ifPresent(replicas -> replicas.broadcast(squaredNorm));
  }

  void zeroGradients() {
    all().forEach(span -> Backend.of(scope.device()).fill(span.gradients(), 0));
    forgetUse();
  }

  void forgetUse() {
    keys.keySet().forEach(part -> part.parameter().forgetUse());
  }

  @Override
  public void close() {
    scope.close();
  }

  /** The sets that were named come first, and then those that they bring with them. */
  private Map<Part, ParameterGroup> groups() {
    Map<Part, ParameterGroup> groupOf = new HashMap<>();
    List<Parameters> named = settings.groups().stream().map(ParameterGroup::parameters).toList();
    named.forEach(set -> sets.put(set, set.runs()));
    for (ParameterGroup group : settings.groups()) {
      List<Part> chosen = new ArrayList<>();
      for (Parameters set : group.parameters.trainedSets()) {
        if (set.equals(group.parameters) || !named.contains(set)) {
          sets.put(set, set.runs());
          set.parts().stream().filter(part -> group.names.test(part.name)).forEach(chosen::add);
        }
      }
      if (chosen.isEmpty()) {
        group.parameters.matching(group.names); // This refuses names that match nothing.
      }
      chosen.forEach(part -> groupOf.put(part, group));
    }
    return groupOf;
  }

  @SuppressWarnings("ReferenceEquality") // Two empty lists are equal.
  private static boolean isCurrent(Parameters parameters, List<FlatRun> runs) {
    return parameters.runs() == runs;
  }

  /** Only the gradient itself says whether someone who holds it has written to it. */
  private boolean hasGradient(Part part) {
    if (part.parameter().isReached || !part.parameter().isGradientLent) {
      return part.parameter().isReached;
    }
    try (Scope temporary = scope.device().scope()) {
      Tensor squares = temporary.filled(0, 1);
      Backend.of(scope.device()).addSquares(part.gradient(), null, squares);
      return squares.item() != 0;
    }
  }

  private Tensor idleCount(Part part) {
    return idleCounts.computeIfAbsent(part, _ -> scope.empty(2));
  }

  private void add(List<Part> parts, ParameterGroup group, String prefix) {
    double decay = Objects.requireNonNullElse(group.decay, settings.weightDecay());
    Span span =
        new Span(
            parts,
            group.rate,
            parts.getFirst().parameter().kind == Parameter.Kind.BIAS ? 0 : (float) decay,
            stateNames.stream().map(_ -> scope.filled(0, shapeOf(parts))).toList());
    all.add(span);
    parts.forEach(part -> keys.put(part, prefix + part.name));
    for (int i = 0; i < stateNames.size(); i++) {
      for (Part part : parts) {
        stateByName.put(
            keys.get(part) + "." + stateNames.get(i), span.only(List.of(part)).state.get(i));
      }
    }
  }

  private static int[] shapeOf(List<Part> parts) {
    Parameter parameter = parts.getFirst().parameter();
    if (parts.size() == 1) {
      return parameter.partShape();
    }
    return parts.equals(parameter.parts)
        ? parameter.stackedShape()
        : new int[] {(int) (FlatRun.end(parts) - parts.getFirst().offset())};
  }
}
