package dev.stemma.bench.counts;

import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Example;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.BundledModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.spi.Backend;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes that a parse brings from its device. They depend on the scores, since a row in doubt is
 * fetched whole. So this parses in earnest, on a CPU that claims a GPU's traits.
 */
public final class Downloads {
  private Downloads() {}

  /** With the bundled model and all its tasks, in one pass. */
  public static double bytesPerWord(List<Sentence> sentences) {
    AtomicLong bytes = new AtomicLong();
    try (Device cpu = Device.open(DeviceOptions.defaults().withName("cpu"));
        Annotator english =
            BundledModel.ENGLISH.read(folder -> Annotator.load(counting(cpu, bytes), folder))) {
      ParserModel model = Objects.requireNonNull(english.model());
      List<Example> batch = sentences.stream().map(model::prepare).toList();
      bytes.set(0);
      model.parse(batch, Decoding.DEFAULT);
    }
    return (double) bytes.get() / Sample.words(sentences);
  }

  /** What the CPU's own operations copy is left out: a GPU does those where the tensors lie. */
  private static Device counting(Device device, AtomicLong bytes) {
    AtomicBoolean withinOperation = new AtomicBoolean();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getReturnType() == Scope.class || method.getReturnType() == Backend.class) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          if (method.getReturnType() == Device.Traits.class) {
            return new Device.Traits(true, device.traits().batchPieces(), 1);
          }
          if (method.getName().startsWith("download") && !withinOperation.get()) {
            bytes.addAndGet(((MemorySegment) arguments[1]).byteSize());
          }
          boolean before = withinOperation.getAndSet(true);
          try {
            return method.invoke(device, arguments);
          } finally {
            withinOperation.set(before);
          }
        };
    return (Device)
        Proxy.newProxyInstance(
            Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, handler);
  }
}
