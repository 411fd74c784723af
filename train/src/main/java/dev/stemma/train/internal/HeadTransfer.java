package dev.stemma.train.internal;

import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** Copies the heads of one model to another. Heads and labels that the first lacks stay fresh. */
final class HeadTransfer {
  private HeadTransfer() {}

  static void copy(ModelSettings old, NamedTensors weights, ParserModel model) {
    Map<String, List<?>> oldOutputs = old.outputsByLayer();
    Map<String, List<?>> newOutputs = model.settings().outputsByLayer();
    for (Map.Entry<String, Tensor> parameter : model.heads().valuesByName().entrySet()) {
      String name = parameter.getKey();
      if (!weights.names().contains(name)) {
        continue;
      }
      String layer = name.substring(0, name.lastIndexOf('.'));
      List<?> outputs = newOutputs.get(layer);
      if (outputs == null) {
        weights.read(name, parameter.getValue());
      } else {
        try (Scope scope = model.device().scope()) {
          Tensor oldValue = scope.empty(weights.shape(name));
          weights.read(name, oldValue);
          copyShared(
              oldValue, oldOutputs.getOrDefault(layer, List.of()), parameter.getValue(), outputs);
        }
      }
    }
  }

  private static void copyShared(Tensor from, List<?> fromLabels, Tensor to, List<?> toLabels) {
    int block = (int) (to.size() / toLabels.size());
    for (int label = 0; label < toLabels.size(); label++) {
      long source = fromLabels.indexOf(toLabels.get(label));
      if (source >= 0) {
        to.region((long) label * block, block).set(from.region(source * block, block).toArray());
      }
    }
  }
}
