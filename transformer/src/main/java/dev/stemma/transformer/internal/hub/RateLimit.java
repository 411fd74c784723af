package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits as long as a busy hub asks. */
final class RateLimit {
  static final int TOO_MANY_REQUESTS = 429;
  static final int RETRIES = 5;

  private static final Logger LOG = LoggerFactory.getLogger(Hub.class);
  private static final long LONGEST_SECONDS = 600; // The hub counts requests over five minutes.
  private static final Pattern USED_UP =
      Pattern.compile("\\br\\s*=\\s*0\\s*;\\s*t\\s*=\\s*(\\d{1,9})");

  private RateLimit() {}

  /** Returns whether the answer was worth waiting after. Retries count from 0. */
  static boolean waitAfter(HttpURLConnection answer, int retry) throws IOException {
    int status = answer.getResponseCode();
    String after = Objects.toString(answer.getHeaderField("Retry-After"), "");
    if (status != TOO_MANY_REQUESTS && (status / 100 != 5 || after.isEmpty())) {
      return false;
    }
    Matcher reset = USED_UP.matcher(Objects.toString(answer.getHeaderField("RateLimit"), ""));
    long now = System.currentTimeMillis();
    long seconds;
    if (reset.find()) {
      seconds = Long.parseLong(reset.group(1)) + 1; // It was rounded down.
    } else if (after.matches("\\d{1,18}")) {
      seconds = Long.parseLong(after);
    } else {
      seconds =
          Math.ceilDiv(
              answer.getHeaderFieldDate("Retry-After", now + (1000L << retry)) - now, 1000);
    }
    if (seconds > LONGEST_SECONDS) {
      return false;
    }
    answer.disconnect();
    LOG.warn("The hub is busy (status {}). Waiting {} s.", status, seconds);
    try {
      TimeUnit.SECONDS.sleep(seconds);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait for the hub was interrupted");
    }
    return true;
  }
}
