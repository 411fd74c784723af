package dev.stemma.transformer.internal.model;

import dev.stemma.transformer.Architecture;
import dev.stemma.transformer.ModelConfig;
import dev.stemma.transformer.Network;
import java.util.function.Function;

/**
 * Stemma's own encoders. A new one is a {@link Network}, a line here and its {@link BuiltInHead}.
 */
public enum BuiltIn implements Architecture {
  BERT("bert", "Bert", "bert.", Bert::original),
  DISTILBERT("distilbert", "DistilBert", "distilbert.", Bert::distilled),
  ELECTRA("electra", "Electra", "electra.", Bert::electra),
  MODERNBERT("modernbert", "ModernBert", "model.", ModernBert::new),
  MPNET("mpnet", "MPNet", "mpnet.", MpNet::new),
  ROBERTA("roberta", "Roberta", "roberta.", Bert::roberta),
  XLM_ROBERTA("xlm-roberta", "XLMRoberta", "roberta.", Bert::roberta),
  XLNET("xlnet", "XLNet", "transformer.", XlNet::new);

  private final String modelType;
  private final String className;
  private final String prefix;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
  private final Function<ModelConfig, Network> constructor;

  BuiltIn(
      String modelType,
      String className,
      String prefix,
      Function<ModelConfig, Network> constructor) {
    this.modelType = modelType;
    this.className = className;
    this.prefix = prefix;
    this.constructor = constructor;
  }

  @Override
  public String modelType() {
    return modelType;
  }

  @Override
  public String className() {
    return className;
  }

  @Override
  public String prefix() {
    return prefix;
  }

  @Override
  public Network build(ModelConfig config) {
    config.requireAbsent("auto_map"); // The checkpoint brings Python code of its own.
    return constructor.apply(config);
  }
}
