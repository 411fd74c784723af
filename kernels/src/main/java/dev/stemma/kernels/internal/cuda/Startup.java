package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Opens the device on a driver, with the first of the providers whose products come out right.
 *
 * @param modules gives the PTX of each variant
 */
record Startup(
    Driver driver,
    Precision precision,
    Function<Ptx.Variant, String> modules,
    List<CudaGemm.Provider> providers) {

  /** If this fails, the driver is closed. */
  CudaDevice open() throws Unavailable {
    Runnable close = driver::close;
    try {
      Driver.Card card = driver.findCard();
      if (card.major() < 7) {
        throw new Unavailable(card + " is too old: the kernels need sm_70 (Volta) or later.");
      }
      driver.open();
      Gpu gpu = new Gpu(driver, arithmetics(card), modules);
      close = gpu::close;
      CudaDevice device = withFirstWorkingProvider(gpu, card);
      close = device::close;
      for (Precision each : arithmetics(card)) {
        KernelCheck.run(device.withArithmetic(each));
      }
      return device;
    } catch (Unavailable | CudaException | OutOfDeviceMemoryException | LinkageError e) {
      Unavailable failure = e instanceof Unavailable said ? said : new Unavailable(explain(e));
      closeAfter(failure, close);
      throw failure;
    }
  }

  /** The first is a step's, unless it asks for another. Cards before Ampere have no bf16. */
  private List<Precision> arithmetics(Driver.Card card) {
    if (card.major() < 8) {
      return List.of(Precision.FP32);
    }
    return switch (precision) {
      case AUTO -> List.of(Precision.FP32, Precision.BF16);
      case FP32 -> List.of(Precision.FP32);
      case BF16, INT8, INT7, INT16 -> List.of(Precision.BF16);
    };
  }

  private CudaDevice withFirstWorkingProvider(Gpu gpu, Driver.Card card) throws Unavailable {
    List<String> passedOver = new ArrayList<>();
    for (CudaGemm.Provider provider : providers) {
      Runnable close = () -> {};
      try {
        gpu.enter();
        CudaGemm gemm = provider.opener().open(gpu);
        close = gemm::close;
        String description =
            "%s, %s, matrix products by %s%s"
                .formatted(
                    card,
                    arithmetics(card).stream()
                        .map(Precision::toString)
                        .collect(Collectors.joining(" and ")),
                    provider.name(),
                    passedOver.isEmpty() ? "" : " (" + String.join("; ", passedOver) + ")");
        CudaDevice device =
            new CudaDevice(gpu, precision, arithmetics(card).getFirst(), gemm, description);
        for (Precision each : arithmetics(card)) {
          ProductCheck.run(device.withArithmetic(each), each);
        }
        return device;
      } catch (Unavailable | CudaException | LinkageError e) {
        passedOver.add(provider.name() + ": " + firstLine(e));
        gpu.queue().discard();
        closeAfter(e, close);
      }
    }
    throw new Unavailable(
        "no matrix product works on " + card + " (" + String.join("; ", passedOver) + ").");
  }

  private static String explain(Throwable failure) {
    return switch (failure) {
      case CudaException e when e.is(CudaException.NO_DEVICE) ->
          "the NVIDIA driver shows no card. See nvidia-smi and CUDA_VISIBLE_DEVICES.";
      case CudaException e when e.is(CudaException.INVALID_DEVICE) ->
          "the NVIDIA driver shows no card of that number. See nvidia-smi and CUDA_VISIBLE_DEVICES.";
      case LinkageError e ->
          "JCuda does not load. It needs jcuda-natives, and a java.io.tmpdir that may hold programs: "
              + firstLine(e);
      case OutOfDeviceMemoryException e -> firstLine(e);
      default -> firstLine(failure) + ". See what nvidia-smi says.";
    };
  }

  private static String firstLine(Throwable failure) {
    return Objects.toString(failure.getMessage(), "")
        .lines()
        .findFirst()
        .orElse(failure.toString());
  }

  private static void closeAfter(Throwable failure, Runnable close) {
    try {
      close.run();
    } catch (CudaException e) {
      failure.addSuppressed(e);
    }
  }
}
