package dev.stemma.cli.internal.serve;

import io.javalin.http.HttpStatus;
import java.util.List;

/** A request that gets an error status and one line of plain text. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MOST_CHARS_QUOTED = 80;

  private final HttpStatus status;

  Refusal(HttpStatus status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  Refusal(String message) {
    this(HttpStatus.BAD_REQUEST, message);
  }

  static Refusal noChoice(String kind, String given, List<String> choices) {
    String quoted = given.length() > MOST_CHARS_QUOTED ? "of that name" : "'" + given + "'";
    return new Refusal(
        "There is no %s %s. Choose from %s.".formatted(kind, quoted, String.join(", ", choices)));
  }

  HttpStatus status() {
    return status;
  }
}
