package dev.stemma.kernels.internal.cpu;

import dev.stemma.kernels.internal.cpu.arm.ArmProcessor;
import dev.stemma.kernels.internal.cpu.generated.GeneratedKernels;
import dev.stemma.kernels.internal.cpu.generated.Target;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.portable.PortableKernels;
import dev.stemma.kernels.internal.cpu.x86.Processor;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.spi.DeviceProvider;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the fastest kernels that work here, and says once why faster ones do not. */
public final class KernelChoice {
  /** A system property that names an instruction set, or the Vector API, to use in their place. */
  static final String PROPERTY = "stemma.cpu";

  static final String VECTOR_API = "vector-api";

  private static final String VECTOR_MODULE = "jdk.incubator.vector";
  private static final Logger LOG = LoggerFactory.getLogger(Device.class);
  private static @Nullable Kernels chosen;

  private KernelChoice() {}

  public static synchronized Kernels kernels() throws DeviceProvider.Unavailable {
    if (chosen == null) {
      chosen = choose(System.getProperty(PROPERTY, ""));
    }
    return chosen;
  }

  /** The instruction sets that this machine runs generated code for, with the fastest last. */
  public static List<Target> targets() {
    return switch (Pages.AVAILABLE ? System.getProperty("os.arch") : "") {
      case "amd64", "x86_64" -> Processor.instructionSets();
      case "aarch64" -> ArmProcessor.instructionSets();
      default -> List.of();
    };
  }

  private static Kernels choose(String wanted) throws DeviceProvider.Unavailable {
    if (!wanted.equals(VECTOR_API)) {
      try {
        Kernels generated =
            firstWorking(
                first(targets(), wanted), set -> new GeneratedKernels(set, LOG::warn), LOG::warn);
        if (generated != null) {
          return generated;
        }
      } catch (KernelFailure e) {
        LOG.warn("Not using generated code: {}.", e.getMessage());
      }
    }
    if (!loadVectorApi()) {
      throw new DeviceProvider.Unavailable(
          "the Vector API is off. For full speed, start Java with --add-modules jdk.incubator.vector.");
    }
    // The Vector API would then compute each multiply-add with BigDecimal.
    if (JvmOptions.get("UseFMA").equals("false")) {
      throw new DeviceProvider.Unavailable(
          "fused multiply-add is off. For full speed, use a processor or virtual machine with FMA.");
    }
    return new PortableKernels();
  }

  /**
   * A JVM that starts with the module warns of it, and starts more slowly. So the launchers export
   * the JDK's own loader of modules instead, and only a run that needs the module gets it.
   */
  private static boolean loadVectorApi() {
    if (ModuleLayer.boot().findModule(VECTOR_MODULE).isPresent()) {
      return true;
    }
    try {
      Class.forName("jdk.internal.module.Modules")
          .getMethod("loadModule", String.class)
          .invoke(null, VECTOR_MODULE);
      return true;
    } catch (ReflectiveOperationException _) {
      return false;
    }
  }

  static @Nullable Kernels firstWorking(
      @Nullable Target best, Function<Target, Kernels> generator, Consumer<String> warnings) {
    for (Target set = best; set != null; set = set.base()) {
      try {
        return generator.apply(set);
      } catch (KernelFailure e) {
        warnings.accept("Not using " + set + ": " + e.getMessage() + ".");
      }
    }
    return null;
  }

  private static @Nullable Target first(List<Target> sets, String wanted) {
    if (wanted.isEmpty()) {
      return sets.isEmpty() ? null : sets.getLast();
    }
    for (Target set : sets) {
      if (set.toString().equalsIgnoreCase(wanted)) {
        return set;
      }
    }
    throw new InvalidInputException(
        "The property "
            + PROPERTY
            + " is '"
            + wanted
            + "'. This processor has "
            + sets
            + " and "
            + VECTOR_API
            + ".");
  }
}
