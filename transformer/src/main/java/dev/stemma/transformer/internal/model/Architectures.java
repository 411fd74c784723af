package dev.stemma.transformer.internal.model;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.Architecture;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds an architecture: among those registered, else the services, else Stemma's own. */
public final class Architectures {
  private static final Map<String, Architecture> REGISTERED = new ConcurrentHashMap<>();

  private Architectures() {}

  public static void register(Architecture architecture) {
    REGISTERED.put(architecture.modelType(), architecture);
  }

  static Architecture of(Config config) {
    Map<String, Architecture> known = new HashMap<>();
    Stream.of(BuiltIn.values()).forEach(each -> known.put(each.modelType(), each));
    try {
      ServiceLoader.load(Architecture.class).forEach(each -> known.put(each.modelType(), each));
    } catch (ServiceConfigurationError e) {
      throw new InvalidInputException(
          e.getMessage() + ". Mend or remove the jar that names it in META-INF/services.", e);
    }
    known.putAll(REGISTERED);
    if (config.has("model_type") && !known.containsKey(config.get("model_type").asText())) {
      throw config.unimplemented(
          "model_type",
          known.keySet(),
          "Choose another encoder, or add this one with Architecture.register.");
    }
    return config.choice("model_type", null, known);
  }
}
