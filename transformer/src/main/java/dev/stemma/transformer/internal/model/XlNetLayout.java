package dev.stemma.transformer.internal.model;

import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * XLNet publishes each attention projection as a bare [width, heads, headSize] tensor: for {@code
 * o} that is [outputs, inputs], and for the others it is the transpose. In memory they are linear
 * layers' weights, so that they can be stacked and packed as BERT's are.
 */
final class XlNetLayout {
  private static final Pattern PROJECTION = Pattern.compile("layer\\.\\d+\\.rel_attn\\.[qkvro]");
  private static final String WEIGHT = ".weight";

  private XlNetLayout() {}

  static NamedTensors declared(NamedTensors published, int heads) {
    Map<String, String> publishedNames = new LinkedHashMap<>();
    for (String name : published.names()) {
      publishedNames.put(isProjection(name) ? name + WEIGHT : name, name);
    }
    return new RenamedTensors(published, publishedNames) {
      @Override
      public int[] shape(String name) {
        int[] shape = super.shape(name);
        boolean fits =
            shape.length == 3 && shape[1] == heads && (long) heads * shape[2] == shape[0];
        return fits && isProjection(sourceName(name)) ? new int[] {shape[0], shape[0]} : shape;
      }

      @Override
      public void read(String name, Tensor into) {
        super.read(name, into);
        if (isTransposed(sourceName(name))) {
          into.set(transposed(into));
        }
      }
    };
  }

  static Map<String, Tensor> published(Scope scope, Map<String, Tensor> declared, int heads) {
    Map<String, Tensor> published = new LinkedHashMap<>();
    declared.forEach(
        (name, tensor) -> {
          String bare = name.replace(WEIGHT, "");
          if (isProjection(bare)) {
            int[] shape = {tensor.rows(), heads, tensor.rows() / heads};
            published.put(
                bare,
                isTransposed(bare) ? scope.of(transposed(tensor), shape) : tensor.region(0, shape));
          } else {
            published.put(name, tensor);
          }
        });
    return published;
  }

  private static boolean isProjection(String name) {
    return PROJECTION.matcher(name).matches();
  }

  private static boolean isTransposed(String name) {
    return isProjection(name) && !name.endsWith("o");
  }

  private static float[] transposed(Tensor square) {
    int width = square.rows();
    float[] elements = square.toArray();
    float[] result = new float[elements.length];
    for (int row = 0; row < width; row++) {
      for (int column = 0; column < width; column++) {
        result[column * width + row] = elements[row * width + column];
      }
    }
    return result;
  }
}
