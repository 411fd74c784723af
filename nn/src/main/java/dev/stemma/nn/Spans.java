package dev.stemma.nn;

import dev.stemma.nn.Parameter.Part;
import dev.stemma.tensor.Device;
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

/** What an optimiser updates: runs of the flat buffers, each with its settings and its state. */
final class Spans implements AutoCloseable {
  /** Parts that lie side by side. Its tensors are flat, unless it is one part or one parameter. */
  record Span(
      List<Part> parts,
      double rate,
      float decay,
      Tensor weights,
      Tensor gradients,
      List<Tensor> state) {
    Parameter parameter() {
      return parts.getFirst().parameter();
    }

    boolean isTable() {
      return parameter().kind == Parameter.Kind.TABLE && parts.equals(parameter().parts);
    }
  }

  private final Scope scope;
  private final List<Span> all = new ArrayList<>();
  private final Map<String, Tensor> stateByName = new LinkedHashMap<>();
  private final Map<Parameters, Tensor> gradientBuffers = new LinkedHashMap<>();
  private final OptimizerSettings settings;
  private final List<String> stateNames;

  /** With {@code join}, a span is as long as it can be, so that an update takes few kernels. */
  Spans(Device device, OptimizerSettings settings, List<String> stateNames, boolean join) {
    this.scope = device.lastingScope();
    this.settings = settings;
    this.stateNames = stateNames;
    Map<Part, ParameterGroup> groupOf = new HashMap<>();
    for (ParameterGroup group : settings.groups()) {
      Devices.requireSame("The optimiser", device, group.parameters.values());
      gradientBuffers.put(group.parameters, group.parameters.gradients());
      group.parameters.matching(group.names).stream()
          .filter(part -> part.trainable)
          .forEach(part -> groupOf.put(part, group));
    }
    int number = 0;
    for (Parameters parameters : gradientBuffers.keySet()) {
      List<List<Part>> runs = new ArrayList<>();
      for (Part part : parameters.laidOut().stream().flatMap(p -> p.parts.stream()).toList()) {
        Part last = runs.isEmpty() ? null : runs.getLast().getLast();
        if (!join
            || last == null
            || !Objects.equals(groupOf.get(last), groupOf.get(part))
            || !alike(last, part)) {
          runs.add(new ArrayList<>());
        }
        runs.getLast().add(part);
      }
      for (List<Part> run : runs) {
        ParameterGroup group = groupOf.get(run.getFirst());
        if (group != null) {
          add(run, group, number + ".");
        }
      }
      number++;
    }
  }

  List<Span> all() {
    gradientBuffers.forEach(
        (parameters, buffer) -> {
          if (!parameters.gradients().equals(buffer)) {
            throw new IllegalStateException(
                "Parameters were frozen or unfrozen. Build a new optimiser.");
          }
        });
    return all;
  }

  /** Under names such as {@code 0.layer.weight.m}, where 0 counts the sets of parameters. */
  Map<String, Tensor> state() {
    return new LinkedHashMap<>(stateByName);
  }

  /** A GPU sums a norm in no fixed order, and replicas that clip by their own would drift apart. */
  void agreeOn(Tensor squaredNorm) {
    gradientBuffers.keySet().stream()
        .flatMap(parameters -> Stream.ofNullable(parameters.replicas))
        .findFirst()
        .ifPresent(replicas -> replicas.broadcast(squaredNorm));
  }

  void zeroGradients() {
    for (Span span : all()) {
      Backend.of(scope.device()).fill(span.gradients, 0);
      span.parameter().touchedRows.clear();
    }
  }

  @Override
  public void close() {
    scope.close();
  }

  /** Each table stands alone, since its rows may be updated lazily. */
  private static boolean alike(Part a, Part b) {
    Parameter.Kind kind = a.parameter().kind;
    return kind == Parameter.Kind.TABLE
        ? a.parameter().equals(b.parameter())
        : kind == b.parameter().kind;
  }

  private void add(List<Part> run, ParameterGroup group, String prefix) {
    Part first = run.getFirst();
    Parameter parameter = first.parameter();
    int[] flat = {(int) (run.getLast().offset() + run.getLast().size() - first.offset())};
    int[] shape =
        run.size() == 1
            ? parameter.partShape()
            : run.equals(parameter.parts) ? parameter.stackedShape() : flat;
    List<Tensor> state = new ArrayList<>();
    for (String name : stateNames) {
      state.add(scope.filled(0, shape));
      for (Part part : run) {
        stateByName.put(
            prefix + part.name + "." + name,
            state.getLast().region(part.offset() - first.offset(), part.parameter().partShape()));
      }
    }
    double decay = Objects.requireNonNullElse(group.decay, settings.weightDecay());
    all.add(
        new Span(
            run,
            group.rate,
            parameter.kind == Parameter.Kind.BIAS ? 0 : (float) decay,
            group.parameters.values().region(first.offset(), shape),
            group.parameters.gradients().region(first.gradientOffset, shape),
            List.copyOf(state)));
  }
}
