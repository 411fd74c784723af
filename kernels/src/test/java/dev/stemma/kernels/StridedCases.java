package dev.stemma.kernels;

import dev.stemma.tensor.Expression;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The general operations, on views whose axes are permuted, reversed, spaced and repeated. */
final class StridedCases {
  private static final Formula F =
      Formula.of("case", 3, x -> x.get(0).fma(x.get(2), Expression.of(2)).mul(x.get(1))).with(0.5f);

  private StridedCases() {}

  /** So many layouts of each operation on the shape. The first few are dense. */
  static List<DeviceCase> of(int layouts, int... shape) {
    List<DeviceCase> cases = new ArrayList<>();
    for (int i = 0; i < layouts; i++) {
      int layout = i;
      String name = " " + Arrays.toString(shape) + " layout " + layout;
      cases.add(
          new DeviceCase(
              "map" + name,
              (d, t) -> {
                Layouts v = new Layouts(t, layout, shape);
                d.map(F, v.of(shape), v.of(v.fewer()), v.of(shape));
              }));
      for (Reduction reduction : Reduction.values()) {
        cases.add(
            new DeviceCase(
                "reduce " + reduction + name,
                (d, t) -> {
                  Layouts v = new Layouts(t, layout, shape);
                  boolean add = reduction == Reduction.SUM && layout % 2 == 1;
                  int[] result = v.fewer();
                  result[layout % shape.length] = 1;
                  d.reduce(reduction, F, v.of(result), add, v.of(v.fewer()), v.of(shape));
                }));
      }
      for (String operation : List.of("gather", "scatterAdd")) {
        cases.add(
            new DeviceCase(
                operation + name,
                (d, t) -> {
                  Layouts v = new Layouts(t, layout, shape);
                  int axis = layout % shape.length;
                  int[] table = shape.clone();
                  table[axis] = 3;
                  int[] given = v.fewer();
                  given[axis] = shape[axis];
                  View indices = View.of(t.intsBetween(-1, 4, size(given)), given).expand(shape);
                  if (operation.equals("gather")) {
                    d.gather(v.of(table), axis, indices, v.of(shape));
                  } else {
                    d.scatterAdd(v.of(shape), axis, indices, v.of(table));
                  }
                }));
      }
    }
    return cases;
  }

  private static int size(int[] shape) {
    return IntStream.of(shape).reduce(1, Math::multiplyExact);
  }

  private static final class Layouts {
    private final Operands tensors;
    private final boolean dense;
    private final int[] whole;
    private final Random random;

    Layouts(Operands tensors, int layout, int[] whole) {
      this.tensors = tensors;
      this.dense = layout < whole.length;
      this.whole = whole;
      random = new Random(layout * 7919L + Arrays.hashCode(whole));
    }

    /** The shape with some extents of 1. */
    int[] fewer() {
      return IntStream.of(whole).map(extent -> random.nextInt(3) == 0 ? 1 : extent).toArray();
    }

    View of(int[] shape) {
      List<Integer> order = new ArrayList<>(IntStream.range(0, shape.length).boxed().toList());
      if (!dense && random.nextBoolean()) {
        Collections.shuffle(order, random);
      }
      long[] strides = new long[shape.length];
      int size = dense || random.nextInt(5) > 0 ? 1 : 2;
      long first = 0;
      for (int axis : order.reversed()) {
        boolean reversed = !dense && random.nextInt(6) == 0;
        strides[axis] = reversed ? -size : size;
        first += reversed ? (long) size * (shape[axis] - 1) : 0;
        size = size * shape[axis] + (dense ? 0 : random.nextInt(2));
      }
      return new View(tensors.between(0.5, 1, size), first, shape, strides);
    }
  }
}
