package dev.stemma.transformer.internal.model;

import dev.stemma.nn.Names;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** The known encoders. A new one is a {@link Network}, a line here and its {@link Head}. */
public enum Architecture {
  BERT("bert", "Bert", "bert.", Bert::original),
  DISTILBERT("distilbert", "DistilBert", "distilbert.", Bert::distilled),
  ELECTRA("electra", "Electra", "electra.", Bert::electra),
  MODERNBERT("modernbert", "ModernBert", "model.", ModernBert::new),
  MPNET("mpnet", "MPNet", "mpnet.", MpNet::new),
  ROBERTA("roberta", "Roberta", "roberta.", Bert::roberta),
  XLM_ROBERTA("xlm-roberta", "XLMRoberta", "roberta.", Bert::roberta),
  XLNET("xlnet", "XLNet", "transformer.", XlNet::new);

  private static final String KEY = "model_type";

  private final String modelType;

  /** What the names of its classes in transformers start with. */
  final String className;

  /** What the encoder's weight names start with in a checkpoint that also has a head. */
  final String prefix;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
  private final BiFunction<Config, Names, Network> constructor;

  Architecture(
      String modelType,
      String className,
      String prefix,
      BiFunction<Config, Names, Network> constructor) {
    this.modelType = modelType;
    this.className = className;
    this.prefix = prefix;
    this.constructor = constructor;
  }

  public static Architecture of(Config config) {
    Map<String, Architecture> known = new HashMap<>();
    for (Architecture architecture : values()) {
      known.put(architecture.modelType, architecture);
    }
    return config.choice(KEY, null, known);
  }

  /** Builds the layers and declares their parameters. It allocates no tensor. */
  public Network declare(Config config, Names names) {
    return constructor.apply(config, names);
  }
}
