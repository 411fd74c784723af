package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.internal.Devices;

/** Launches kernels that are not Stemma's own, in the stream of its device. */
public final class ForeignKernels {
  private ForeignKernels() {}

  /** Any tensor may be written, so none keeps a bf16 copy. */
  public static void launch(
      Device device, String ptx, String name, int blocks, int threads, Object... arguments) {
    if (!(device instanceof CudaDevice cuda)) {
      throw new IllegalArgumentException(
          "The PTX kernel " + name + " needs the cuda device, not " + device.name());
    }
    cuda.lock().atOnce(() -> run(cuda, ptx, name, new Grid(blocks, 1, 1, threads, 1), arguments));
  }

  private static void run(CudaDevice cuda, String ptx, String name, Grid grid, Object[] arguments) {
    Launch launch = cuda.gpu().launch(ptx, name);
    for (Object argument : arguments) {
      switch (argument) {
        case Tensor tensor -> {
          Devices.requireSame(name, cuda, tensor);
          launch.writes(tensor);
        }
        case Long value -> launch.address(value);
        case Integer value -> launch.ints(value);
        case Float value -> launch.floats(value);
        default ->
            throw new IllegalArgumentException(
                name
                    + " takes tensors, longs, ints and floats, not a "
                    + argument.getClass().getSimpleName());
      }
    }
    cuda.gpu().queue().flush(); // So that a launch which the driver refuses fails here, and once.
    launch.run(grid);
  }
}
