package dev.stemma.kernels.internal.cuda;

import dev.stemma.kernels.internal.StridedKernels;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Reduction;
import dev.stemma.tensor.spi.View;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Map, reduce, gather and scatter, each one launch on views of up to four axes. */
final class CudaStrided extends StridedKernels {
  private static final int AXES = 4;

  /** Gives the indices. The table is an operand too, so that the kernel has its parameters. */
  static final Formula INDICES = Formula.of("indices", (indices, _) -> indices);

  private final Gpu gpu;

  CudaStrided(Device device, Gpu gpu) {
    super(device);
    this.gpu = gpu;
  }

  @Override
  protected void apply(Formula f, View[] all, boolean add) {
    inFourAxes(
        all,
        views -> {
          int[] shape = views[0].shape();
          long[] moved = distinct(views);
          moved[0] *= add ? 2 : 1;
          launch(Kernel.MAP, f, views, 0, moved, shape)
              .flag(add)
              .run(Grid.ofQuads(rows(shape), shape[3]));
        });
  }

  /** It must be whole quads, each on an 8-byte boundary. */
  @Override
  protected boolean mapsBf16(View view) {
    int last = view.rank() - 1;
    return view.stride(last) == 1
        && view.size(last) % 4 == 0
        && (view.tensor().address() + 2 * view.first()) % 8 == 0
        && IntStream.range(0, last).allMatch(axis -> view.stride(axis) % 4 == 0);
  }

  /** A warp takes a long run. Across rows, short chunks give the card enough threads. */
  @Override
  protected int chunk(int extent, boolean isLastAxis) {
    return isLastAxis ? 4_096 : extent <= 128 ? extent : Math.clamp(extent / 128, 32, 256);
  }

  @Override
  protected void apply(Formula f, View[] all, Pass pass) {
    int last = all[0].rank() - 1;
    boolean along = pass.axis() == last;
    int[] order =
        IntStream.concat(
                IntStream.range(0, last).filter(axis -> axis != pass.axis()),
                along ? IntStream.of(last) : IntStream.of(pass.axis(), last))
            .toArray();
    inFourAxes(
        Arrays.stream(all).map(view -> view.permute(order)).toArray(View[]::new),
        views -> {
          int[] shape = views[0].shape();
          int axis = along ? 3 : 2;
          int extent = shape[axis];
          shape[axis] = Math.ceilDiv(extent, pass.chunk());
          Kernel kernel = along ? Kernel.REDUCE_ALONG : Kernel.REDUCE_ACROSS;
          long[] moved = distinct(views);
          moved[0] *= shape[axis];
          launch(kernel, f, views, 0, moved, shape)
              .flag(pass.add())
              .flag(pass.reduction() == Reduction.MAX)
              .ints(extent, pass.chunk(), Math.toIntExact(pass.partStride()))
              .run(
                  along
                      ? Grid.ofWarps(Math.multiplyExact(rows(shape), shape[3]))
                      : Grid.ofQuads(rows(shape), shape[3]));
        });
  }

  @Override
  protected void apply(View[] all, Lookup lookup) {
    inFourAxes(
        all,
        views -> {
          int[] shape = views[0].shape();
          long entries = Math.min(views[0].distinct(), views[2].distinct() * lookup.limit());
          long[] moved = distinct(views);
          moved[2] = lookup.scatters() ? 2 * entries : entries;
          launch(Kernel.LOOKUP, INDICES, views, lookup.scatters() ? 2 : 0, moved, shape)
              .flag(lookup.scatters())
              .ints(Math.toIntExact(lookup.stride()), lookup.limit())
              .run(Grid.ofQuads(rows(shape), shape[3]));
        });
  }

  /** Gives the arguments that all these kernels begin with, and counts the elements moved. */
  private Launch launch(
      Kernel kernel, Formula f, View[] views, int written, long[] moved, int[] shape) {
    Launch launch = gpu.launch(kernel, f);
    for (int i = 0; i < views.length; i++) {
      View view = views[i];
      if (i == written) {
        launch.writes(view.tensor(), view.first(), moved[i]);
      } else {
        launch.reads(view.tensor(), view.first(), moved[i]);
      }
      launch.typeOf(view.tensor());
      for (int axis = 0; axis < AXES; axis++) {
        launch.ints(Math.toIntExact(view.stride(axis)));
      }
    }
    return launch.floats(f.numbers()).ints(rows(shape), shape[1], shape[2], shape[3]);
  }

  private static long[] distinct(View[] views) {
    return Arrays.stream(views).mapToLong(View::distinct).toArray();
  }

  private static int rows(int[] shape) {
    return Math.multiplyExact(Math.multiplyExact(shape[0], shape[1]), shape[2]);
  }

  /** Adds axes of extent 1 in front, or goes through the places of those that are too many. */
  private static void inFourAxes(View[] views, Consumer<View[]> launch) {
    int rank = views[0].rank();
    if (rank <= AXES) {
      int[] shape = {1, 1, 1, 1};
      System.arraycopy(views[0].shape(), 0, shape, AXES - rank, rank);
      launch.accept(Arrays.stream(views).map(view -> view.expand(shape)).toArray(View[]::new));
      return;
    }
    int[] rest = IntStream.range(1, rank).toArray();
    for (int i = 0; i < views[0].size(0); i++) {
      int place = i;
      inFourAxes(
          Arrays.stream(views)
              .map(view -> view.narrow(0, place, 1).permute(rest))
              .toArray(View[]::new),
          launch);
    }
  }
}
