package dev.stemma.transformer;

import dev.stemma.transformer.internal.model.Architectures;

/**
 * A kind of encoder, which checkpoints name as their {@code model_type}. Once one is {@linkplain
 * #register registered}, {@link Encoder}, the task models and the parser load, train and save its
 * checkpoints. So they do for one that a jar provides as a {@link java.util.ServiceLoader} service.
 */
public interface Architecture {
  /** Its {@code model_type} in {@code config.json}, such as {@code albert}. */
  String modelType();

  /** What the names of its classes in transformers start with, such as {@code Albert}. */
  String className();

  /** What the encoder's weight names start with in a checkpoint that also has a head. */
  default String prefix() {
    return modelType() + ".";
  }

  /** Builds the layers. Stemma then gives them their values, from a checkpoint or at random. */
  Network build(ModelConfig config);

  /** Makes an architecture known in this JVM, in place of any other of its model type. */
  static void register(Architecture architecture) {
    Architectures.register(architecture);
  }
}
