package dev.stemma.kernels.internal.cuda;

import dev.stemma.kernels.DeviceCase;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The CUDA device as it ships, with the interpreter where the card would be. */
public final class EmulatedCuda implements AutoCloseable {
  private static final Map<Ptx.Variant, String> MODULES = new ConcurrentHashMap<>();

  final EmulatedDriver driver = new EmulatedDriver();

  private final CudaDevice device;

  public EmulatedCuda(Precision precision) {
    this(precision, _ -> PtxGemm.PROVIDER);
  }

  EmulatedCuda(Precision precision, Function<EmulatedDriver, CudaGemm.Provider> gemm) {
    try {
      device =
          new Startup(driver, precision, EmulatedCuda::module, List.of(gemm.apply(driver))).open();
    } catch (Unavailable e) {
      throw new AssertionError(e);
    }
  }

  static String module(Ptx.Variant variant) {
    return MODULES.computeIfAbsent(variant, Ptx::module);
  }

  public Backend device() {
    return device;
  }

  /** How often the host has had to wait for the card. */
  public int waits() {
    return driver.waits();
  }

  /** The names of the kernels so far. */
  public List<String> launched() {
    return driver.launched;
  }

  /** Runs a case on memory that is all unwritten. */
  void check(DeviceCase each, double tolerance) {
    driver.memory.forgetContents();
    each.check(device, Tolerances.reference(device.precision()), tolerance);
  }

  @Override
  public void close() {
    device.close();
  }
}
