package dev.stemma.transformer.internal.model;

import dev.stemma.nn.Names;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** The known encoders. A new one is a {@link Network} and a line here. */
public enum Architecture {
  BERT("bert", "bert.", Bert::original),
  DISTILBERT("distilbert", "distilbert.", Bert::distilled),
  ELECTRA("electra", "electra.", Bert::electra),
  MODERNBERT("modernbert", "model.", ModernBert::new),
  MPNET("mpnet", "mpnet.", MpNet::new),
  ROBERTA("roberta", "roberta.", Bert::roberta),
  XLM_ROBERTA("xlm-roberta", "roberta.", Bert::roberta),
  XLNET("xlnet", "transformer.", XlNet::new);

  private static final String KEY = "model_type";

  private final String modelType;

  /** What the encoder's weight names start with in a checkpoint that also has a head. */
  final String prefix;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
  private final BiFunction<Config, Names, Network> constructor;

  Architecture(String modelType, String prefix, BiFunction<Config, Names, Network> constructor) {
    this.modelType = modelType;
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
