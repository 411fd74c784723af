package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Requests to the hub. Redirects are followed here, so that the token goes to the hub alone. Unlike
 * {@code HttpClient}, {@link HttpURLConnection} can time out in the middle of a body.
 */
final class Http {
  static final int TOO_MANY_REQUESTS = 429;

  private static final Logger LOG = LoggerFactory.getLogger(Hub.class);
  private static final int MAX_REDIRECTS = 10;
  private static final int MAX_WAITS = 5;
  private static final long LONGEST_WAIT_SECONDS = 600; // The hub counts over five minutes.
  private static final Pattern USED_UP =
      Pattern.compile("\\br\\s*=\\s*0\\s*;\\s*t\\s*=\\s*(\\d{1,9})");
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  final HubSettings settings;
  volatile boolean tokenWasRejected;
  private volatile @Nullable SSLSocketFactory sockets;

  Http(HubSettings settings) {
    this.settings = settings;
  }

  static boolean isWebAddress(URI address) {
    return address.getHost() != null
        && address.getPort() <= 0xFFFF
        && (isSecure(address) || "http".equalsIgnoreCase(address.getScheme()));
  }

  /**
   * Follows redirects until an answer succeeds, or {@code suffices}.
   *
   * @param patient whether to wait for a busy hub
   */
  HttpURLConnection send(
      String method,
      URI start,
      long firstByte,
      boolean patient,
      Predicate<HttpURLConnection> suffices)
      throws IOException {
    String file = start.getPath().substring(start.getPath().lastIndexOf('/') + 1);
    URI address = start;
    for (int hops = 0, waits = 0; hops <= MAX_REDIRECTS; ) {
      boolean isHub = origin(address).equals(origin(settings.endpoint()));
      Optional<String> token = isHub && !tokenWasRejected ? settings.token() : Optional.empty();
      HttpURLConnection answer = request(address, method, firstByte);
      token.ifPresent(secret -> answer.setRequestProperty("Authorization", "Bearer " + secret));
      int status = answer.getResponseCode();
      boolean redirects = REDIRECTS.contains(status);
      if ((redirects || status / 100 == 2) && (suffices.test(answer) || !redirects)) {
        return answer;
      }
      String location = header(answer, "Location");
      boolean isFinal = header(answer, "X-Error-Code").equals("EntryNotFound");
      long seconds = secondsToWait(answer, waits);
      answer.disconnect();
      if (redirects) {
        address = redirected(address, location, file);
        hops++;
      } else if (status == HttpURLConnection.HTTP_UNAUTHORIZED && token.isPresent()) {
        LOG.warn("The hub rejects your token, which may have expired. Trying without it.");
        tokenWasRejected = true;
      } else if (patient && waits++ < MAX_WAITS && seconds <= LONGEST_WAIT_SECONDS) {
        LOG.warn("The hub is busy (status {}). Waiting {} s.", status, seconds);
        sleep(seconds);
      } else {
        throw new StatusException(status, file, isFinal);
      }
    }
    throw new IOException("too many redirects for " + file);
  }

  /** As long as a busy hub asks, or for ever if waiting is of no use. */
  private static long secondsToWait(HttpURLConnection answer, int waits) throws IOException {
    int status = answer.getResponseCode();
    String after = header(answer, "Retry-After");
    Matcher reset = USED_UP.matcher(header(answer, "RateLimit"));
    if (status != TOO_MANY_REQUESTS && (status / 100 != 5 || after.isEmpty())) {
      return Long.MAX_VALUE;
    } else if (reset.find()) {
      return Long.parseLong(reset.group(1)) + 1; // It was rounded down.
    } else if (after.matches("\\d{1,18}")) {
      return Long.parseLong(after);
    }
    long now = System.currentTimeMillis();
    long then = answer.getHeaderFieldDate("Retry-After", now + (1000L << waits));
    return Math.ceilDiv(then - now, 1000);
  }

  private static void sleep(long seconds) throws InterruptedIOException {
    try {
      TimeUnit.SECONDS.sleep(seconds);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait for the hub was interrupted");
    }
  }

  static String header(HttpURLConnection answer, String name) {
    return Objects.requireNonNullElse(answer.getHeaderField(name), "");
  }

  private HttpURLConnection request(URI address, String method, long firstByte) throws IOException {
    HttpURLConnection request = Proxies.connect(settings, address);
    if (request instanceof HttpsURLConnection secure) {
      if (sockets == null) {
        sockets = Certificates.trustingTheSystem(settings);
      }
      secure.setSSLSocketFactory(sockets);
    }
    request.setRequestMethod(method);
    request.setInstanceFollowRedirects(false);
    request.setUseCaches(false);
    request.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
    request.setReadTimeout(settings.timeoutMillis(method));
    request.setRequestProperty("User-Agent", "stemma");
    request.setRequestProperty("Accept", "*/*");
    request.setRequestProperty("Accept-Encoding", "identity");
    request.setRequestProperty("Connection", "close"); // Kept connections need a thread.
    if (firstByte > 0) {
      request.setRequestProperty("Range", "bytes=" + firstByte + "-");
    }
    return request;
  }

  private static URI redirected(URI from, String location, String file) throws IOException {
    try {
      URI to = from.resolve(new URI(location));
      if (location.isEmpty() || !isWebAddress(to) || (isSecure(from) && !isSecure(to))) {
        throw new IOException("a redirect for " + file + " leads to no safe web address");
      }
      return to;
    } catch (URISyntaxException e) {
      throw new IOException("a redirect for " + file + " is malformed", e);
    }
  }

  static int port(URI address) {
    return address.getPort() >= 0 ? address.getPort() : isSecure(address) ? 443 : 80;
  }

  private static String origin(URI address) {
    String origin = address.getScheme() + "://" + address.getHost() + ":" + port(address);
    return origin.toLowerCase(Locale.ROOT);
  }

  private static boolean isSecure(URI address) {
    return "https".equalsIgnoreCase(address.getScheme());
  }
}
