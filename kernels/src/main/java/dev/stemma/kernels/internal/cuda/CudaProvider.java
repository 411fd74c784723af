package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.internal.Launcher;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.DeviceProvider;
import dev.stemma.tensor.spi.DeviceProvider.Unavailable;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Offers an NVIDIA card. Where there is no driver it only looks for three files. */
public final class CudaProvider implements DeviceProvider {
  static final String NAME = "cuda";

  /** Signs of a driver: on a host, in a container, and under WSL. */
  private static final List<Path> DRIVER_FILES =
      List.of(Path.of("/proc/driver/nvidia"), Path.of("/dev/nvidiactl"), Path.of("/dev/dxg"));

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public int priority() {
    return 20;
  }

  @Override
  public Backend open(DeviceOptions options) throws Unavailable {
    requirePlatform(System.getProperty("os.name"), System.getProperty("os.arch"));
    requireDriver(DRIVER_FILES, "libcuda.so.1");
    requireJCuda(CudaProvider.class.getClassLoader());
    return openNative(options);
  }

  /**
   * N in {@code cuda:N}, and otherwise the rank on this machine. A scheduler may show each rank
   * only its own card, which is then card 0.
   */
  static int cardNumber(String name, int localRank, int visibleCards) {
    return name.startsWith(NAME + ":")
        ? Integer.parseInt(name.substring(NAME.length() + 1))
        : localRank % Math.max(1, visibleCards);
  }

  static void requirePlatform(String system, String processor) throws Unavailable {
    if (!system.equals("Linux") || !processor.equals("amd64")) {
      throw Unavailable.absent(
          "it needs Linux on x86-64, not " + system + " on " + processor + ".");
    }
  }

  /** Files first: the JVM warns about a library lookup unless it was started to allow them. */
  static void requireDriver(List<Path> signs, String library) throws Unavailable {
    if (signs.stream().noneMatch(Files::exists)) {
      throw Unavailable.absent("no NVIDIA driver is running.");
    }
    try {
      SymbolLookup.libraryLookup(library, Arena.global());
    } catch (IllegalArgumentException e) {
      throw new Unavailable(
          "the NVIDIA driver's " + library + " is missing. A container needs --gpus to get it.");
    } catch (IllegalCallerException e) {
      throw new Unavailable("it needs the JVM flag --enable-native-access=ALL-UNNAMED.");
    }
  }

  static void requireJCuda(ClassLoader loader) throws Unavailable {
    if (loader.getResource("jcuda/driver/JCudaDriver.class") == null) {
      throw new Unavailable("add org.jcuda:jcuda and jcuda-natives 12.6.0 to the class path.");
    }
  }

  static Backend openNative(DeviceOptions options) throws Unavailable {
    NativeDriver driver =
        new NativeDriver(cards -> cardNumber(options.name(), Launcher.localRank(), cards));
    CublasLibraries libraries = new CublasLibraries(System.getenv());
    CudaGemm.Opener version12 =
        gpu -> {
          libraries.load(12);
          return new CublasGemm(gpu, driver.jcublas());
        };
    CudaGemm.Opener version13 =
        gpu -> new CublasGemm(gpu, driver.foreignCublas(libraries.load(13)));
    List<CudaGemm.Provider> providers =
        List.of(
            new CudaGemm.Provider("cuBLAS 12", version12),
            new CudaGemm.Provider("cuBLAS 13", version13),
            PtxGemm.PROVIDER);
    return new Startup(driver, options.precision(), Ptx::module, providers).open();
  }

  /** The device in bf16 on a stand-in for the card, with no PTX and no trial. */
  public static Device simulated(Driver driver, Cublas cublas) {
    Gpu gpu = new Gpu(driver, List.of(Precision.BF16), _ -> "");
    return new CudaDevice(
        gpu, Precision.BF16, Precision.BF16, new CublasGemm(gpu, cublas), driver.findCard().name());
  }
}
