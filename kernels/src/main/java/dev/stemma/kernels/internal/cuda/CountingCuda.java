package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions.Precision;
import java.util.List;

/** The CUDA device in bf16 as it ships, on a driver that only counts. It needs no card. */
public final class CountingCuda implements AutoCloseable {
  private final CountingDriver driver = new CountingDriver();
  private final CudaDevice device;

  public CountingCuda() {
    Gpu gpu = new Gpu(driver, List.of(Precision.BF16), _ -> "");
    device =
        new CudaDevice(
            gpu,
            Precision.BF16,
            Precision.BF16,
            new CublasGemm(gpu, driver),
            driver.findCard().name());
  }

  public Device device() {
    return device;
  }

  public Counts count(Runnable work) {
    device.gpu().queue().flush();
    var _ = driver.take();
    work.run();
    device.gpu().queue().flush();
    return driver.take();
  }

  @Override
  public void close() {
    device.close();
  }
}
