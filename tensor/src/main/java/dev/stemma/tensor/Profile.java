package dev.stemma.tensor;

import dev.stemma.tensor.spi.Backend;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Times each operation of a device. It waits after every one, which slows a GPU down. */
public final class Profile {
  private static final Set<String> UNTIMED =
      Set.of(
          "name",
          "description",
          "pool",
          "precision",
          "lock",
          "arithmetic",
          "activationType",
          "hasInt8",
          "gainsByInt7",
          "close");

  private final Backend profiled;
  private final Map<String, Total> totals = new ConcurrentHashMap<>();
  private final long started = System.nanoTime();

  private record Total(long calls, long nanos, double flops) {
    Total plus(Total other) {
      return new Total(calls + other.calls, nanos + other.nanos, flops + other.flops);
    }
  }

  /** Starts the clock. The caller still closes the device. */
  public Profile(Device device) {
    this.profiled = (Backend) device;
  }

  /** The device to compute on. */
  public Device device() {
    return timing(profiled);
  }

  private Backend timing(Backend timed) {
    return (Backend)
        Proxy.newProxyInstance(
            Backend.class.getClassLoader(),
            new Class<?>[] {Backend.class},
            (proxy, method, arguments) -> invoke(timed, proxy, method, arguments));
  }

  /** A table of the time so far, the costliest operation first. */
  public List<String> report() {
    long elapsed = System.nanoTime() - started;
    List<String> lines = new ArrayList<>();
    lines.add(
        "%-26s %9s %9s %7s %9s".formatted("operation", "calls", "seconds", "share", "GFLOP/s"));
    totals.entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> -entry.getValue().nanos))
        .forEach(entry -> lines.add(row(entry.getKey(), entry.getValue(), elapsed)));
    long outside = elapsed - totals.values().stream().mapToLong(Total::nanos).sum();
    lines.add(row("outside the device", new Total(0, outside, 0), elapsed));
    return lines;
  }

  private static String row(String name, Total total, long elapsed) {
    return String.format(
            Locale.ROOT,
            "%-26s %9s %9.3f %6.1f%% %9s",
            name,
            total.calls == 0 ? "" : total.calls,
            total.nanos / 1e9,
            100.0 * total.nanos / elapsed,
            total.flops == 0 ? "" : Math.round(total.flops / total.nanos))
        .stripTrailing();
  }

  private @Nullable Object invoke(Backend timed, Object proxy, Method method, Object[] arguments)
      throws Throwable {
    if (method.getReturnType() == Scope.class) {
      // A scope must lead back here, since operations find their device through it.
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    if (method.getReturnType() == Device.Traits.class) {
      // One operation at a time, so that their times add up to the whole.
      return new Device.Traits(timed.traits().asynchronous(), timed.traits().batchPieces(), 1);
    }
    try {
      long start = System.nanoTime();
      Object result = method.invoke(timed, arguments);
      if (result instanceof Backend other) {
        return timing(other);
      }
      if (method.getDeclaringClass() != Object.class && !UNTIMED.contains(method.getName())) {
        timed.synchronize();
        Total call = new Total(1, System.nanoTime() - start, flops(method, arguments));
        totals.merge(name(method, arguments), call, Total::plus);
      }
      return result;
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  private static String name(Method method, Object[] arguments) {
    if (!method.getName().equals("matmul")) {
      return method.getName();
    }
    return "matmul " + ((boolean) arguments[1] ? "T" : "N") + ((boolean) arguments[3] ? "T" : "N");
  }

  /** Each element of the left matrix is multiplied and added once for each column of the result. */
  private static double flops(Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "matmul", "packedLinear" ->
          2.0 * ((Tensor) arguments[0]).size() * ((Tensor) arguments[4]).columns();
      case "linear" -> 2.0 * ((Tensor) arguments[0]).size() * ((Tensor) arguments[5]).columns();
      default -> 0;
    };
  }
}
