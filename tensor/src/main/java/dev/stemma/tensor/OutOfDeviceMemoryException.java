package dev.stemma.tensor;

/** A device has no room for a tensor. It stays usable, so a smaller batch may still fit. */
public final class OutOfDeviceMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** With a message that says what did not fit. */
  public OutOfDeviceMemoryException(String message) {
    super(message);
  }
}
