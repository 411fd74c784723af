package dev.stemma.spark.internal.job;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.OutOfDeviceMemoryException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.ParameterException;

/** Turns what went wrong, on the driver or in a task, into one message and an exit status. */
final class Failures {
  private static final int FAILURE = 1;
  private static final int BAD_INPUT = 2;

  private Failures() {}

  /** The library names a setting by its Java method. */
  static String withFlags(String message) {
    return message.replaceAll("`withEncoding\\(([\\w-]+)\\)`", "--encoding $1");
  }

  static int usage(ParameterException mistake, PrintStream err) {
    err.println("stemma-spark: " + mistake.getMessage());
    err.println("See 'stemma-spark --help'.");
    return BAD_INPUT;
  }

  static int report(Exception failure, PrintStream err) {
    List<Throwable> causes =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    for (Throwable cause : causes) {
      if (cause instanceof InvalidInputException) {
        err.println("stemma-spark: " + withFlags(String.valueOf(cause.getMessage())));
        return BAD_INPUT;
      }
    }
    Throwable first = causes.getLast();
    if (first instanceof IOException || first instanceof OutOfDeviceMemoryException) {
      err.println("stemma-spark: " + Objects.requireNonNullElse(first.getMessage(), first));
    } else {
      err.println("stemma-spark: the job failed.");
      failure.printStackTrace(err);
    }
    return FAILURE;
  }
}
