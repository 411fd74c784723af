package dev.stemma.tensor;

import org.jspecify.annotations.Nullable;

/**
 * A mistake that the user can mend: a broken file, a wrong name, an impossible setting. The message
 * is complete without a stack trace: it gives the place, the cause and the remedy. It names a
 * setting by its Java method, in backticks, as in {@code `withEncoding`}.
 */
public class InvalidInputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** With a message for the user. */
  public InvalidInputException(String message) {
    super(message);
  }

  /** With a message for the user, and the failure that revealed the mistake. */
  public InvalidInputException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
