package dev.stemma.spark.internal;

import dev.stemma.parser.Parser;
import dev.stemma.tensor.Device;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The models of this JVM. Each is loaded once for a card, and shared by its tasks. */
public final class ExecutorParser {
  private record Key(String model, DeviceChoice device, @Nullable String card) {}

  private static final Logger LOG = LoggerFactory.getLogger(ExecutorParser.class);
  private static final Map<Key, Parser> LOADED = new HashMap<>();
  private static final List<Device> DEVICES = new ArrayList<>();

  private ExecutorParser() {}

  /** The first task to ask loads it, and the others wait. */
  public static synchronized Parser of(ParserSpec spec) {
    TaskContext task = TaskContext.get();
    String card = task == null ? null : spec.device().cardOf(task.resourcesJMap());
    Parser parser =
        LOADED.computeIfAbsent(
            new Key(spec.identity(), spec.device(), card), _ -> load(spec, card));
    return spec.language() == null ? parser : parser.inLanguage(spec.language());
  }

  /** Waits for batches under way, then frees the memory and ends the threads. */
  static synchronized void closeAll() {
    LOADED.values().forEach(Parser::close);
    DEVICES.forEach(Device::close);
    LOADED.clear();
    DEVICES.clear();
  }

  private static Parser load(ParserSpec spec, @Nullable String card) {
    Device device = spec.device().open(card);
    try {
      Parser parser =
          spec.files().read(model -> Parser.load(spec.fast() ? model.fast() : model, device));
      DEVICES.add(device);
      LOG.info("Loaded a parser on {}: {}", device.name(), device.description());
      return parser;
    } catch (RuntimeException | Error e) {
      device.close();
      throw e;
    }
  }
}
