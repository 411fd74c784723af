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
    while (true) {
      byte[] part = in.readNBytes(BYTES_A_PLACE);
      body.writeBytes(part);
      requireFitting(body.size());
      if (part.length < BYTES_A_PLACE) {
        return body.toByteArray();
      }
      ticket.grow();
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
