package dev.stemma.transformer.internal.task;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;
import dev.stemma.nn.Linear;
import dev.stemma.transformer.Checkpoint;
import dev.stemma.transformer.internal.model.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** sentence-transformers' {@code Dense}: a linear layer and an activation, in a subfolder. */
final class DenseModule extends Layer {
  private static final String TORCH = "torch.nn.modules.";
  private static final Map<String, Activation> ACTIVATIONS =
      Map.of(
          TORCH + "linear.Identity", Activation.NONE,
          TORCH + "activation.Tanh", Activation.TANH,
          TORCH + "activation.ReLU", Activation.RELU,
          TORCH + "activation.GELU", Activation.GELU,
          TORCH + "activation.SiLU", Activation.SILU,
          TORCH + "activation.Sigmoid", Activation.SIGMOID);

  final Path folder;
  final Config config;
  final int outputs;
  private final Linear linear;
  private final Activation activation;

  DenseModule(Checkpoint checkpoint, String path, int inputs) {
    config =
        Config.readIfPresent(
            checkpoint
                .file(path + "/config.json")
                .orElseThrow(
                    () ->
                        SentenceFiles.missing(checkpoint.folder().resolve(path + "/config.json"))));
    folder = checkpoint.folder().resolve(path);
    config.integer("in_features", inputs, inputs, inputs);
    config.require("use_residual", false);
    config.require("module_input_name", "sentence_embedding");
    config.require("module_output_name", "sentence_embedding");
    outputs = config.size("out_features", inputs);
    activation = config.choice("activation_function", TORCH + "activation.Tanh", ACTIVATIONS);
    boolean shifts = config.flag("bias", true);
    linear =
        add("linear", shifts ? new Linear(inputs, outputs) : Linear.withoutBias(inputs, outputs));
    List<String> weights = List.of("model.safetensors", "pytorch_model.bin");
    if (weights.stream().noneMatch(file -> Files.exists(folder.resolve(file)))
        && weights.stream().allMatch(file -> checkpoint.file(path + "/" + file).isEmpty())) {
      throw SentenceFiles.missing(folder.resolve(weights.getFirst()));
    }
  }

  Var forward(Var x) {
    return linear.forward(x).activate(activation);
  }
}
