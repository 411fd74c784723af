package dev.stemma.cli.internal.serve;

import io.javalin.http.HttpStatus;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads a request's body within the limits, whether or not it says how long it is. */
final class Body {
  private static final int MOST_BYTES = 4 << 20;
  private static final int BYTES_A_PLACE = 256 << 10;

  /** So much is read before a place is taken, so that a trickle holds none. */
  private static final int FREE_BYTES = 16 << 10;

  private static final int MOST_BYTES_DISCARDED = 64 << 20;

  private Body() {}

  static void requireFitting(long length) {
    if (length > MOST_BYTES) {
      throw new Refusal(
          HttpStatus.CONTENT_TOO_LARGE,
          "The request is over the limit of 4 MiB. Send the data in parts.");
    }
  }

  static byte[] read(HttpServletRequest request, Admission.Ticket ticket) throws IOException {
    InputStream in = request.getInputStream();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int end = FREE_BYTES; ; end = (end / BYTES_A_PLACE + 1) * BYTES_A_PLACE) {
      int wanted = end - body.size();
      ticket.await(() -> body.writeBytes(in.readNBytes(wanted)));
      requireFitting(body.size());
      if (end == FREE_BYTES || body.size() == end) {
        ticket.grow();
      }
      if (body.size() < end) {
        return body.toByteArray();
      }
    }
  }

  /** Many clients read no answer until they have sent all, and would only see a broken pipe. */
  static void discard(HttpServletRequest request) {
    if (request.getHeader("Expect") == null) {
      try {
        request.getInputStream().skipNBytes(MOST_BYTES_DISCARDED);
      } catch (IOException _) {
        // The body has ended, or the client has gone.
      }
    }
  }
}
