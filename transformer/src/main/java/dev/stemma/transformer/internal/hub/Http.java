package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Requests to the hub. Redirects are followed here, so that the token goes to the hub alone. Unlike
 * {@code HttpClient}, {@link HttpURLConnection} can time out in the middle of a body.
 */
final class Http {
  private static final int MAX_REDIRECTS = 10;
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  private final HubSettings settings;
  private final Optional<String> token;
  private final int retries;
  private @Nullable SSLSocketFactory sockets;

  /** If it is not {@code patient}, it does not wait for a busy hub. */
  Http(HubSettings settings, boolean patient) throws IOException {
    this.retries = patient ? RateLimit.RETRIES : 0;
    this.settings = settings;
    this.token = settings.token();
  }

  static boolean isWebAddress(URI address) {
    return address.getHost() != null
        && address.getPort() <= 0xFFFF
        && (isSecure(address) || "http".equalsIgnoreCase(address.getScheme()));
  }

  /**
   * The headers of all answers along the way, with names in lower case.
   *
   * @param enough a header at which to stop following redirects
   */
  Map<String, String> head(URI address, String enough) throws IOException {
    Map<String, String> headers = new HashMap<>();
    Predicate<HttpURLConnection> collect =
        answer -> {
          headers.remove("content-length"); // That of a redirect's own body.
          answer.getHeaderFields().entrySet().stream()
              .filter(header -> header.getKey() != null)
              .forEach(
                  h -> headers.put(h.getKey().toLowerCase(Locale.ROOT), h.getValue().getLast()));
          return headers.containsKey(enough);
        };
    follow(address, "HEAD", 0, collect).disconnect();
    return headers;
  }

  HttpURLConnection get(URI address, long firstByte) throws IOException {
    return follow(address, "GET", firstByte, _ -> false);
  }

  private HttpURLConnection follow(
      URI start, String method, long firstByte, Predicate<HttpURLConnection> suffices)
      throws IOException {
    String file = start.getPath().substring(start.getPath().lastIndexOf('/') + 1);
    URI address = start;
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
      HttpURLConnection answer = request(address, method, firstByte);
      for (int retry = 0; retry < retries && RateLimit.waitAfter(answer, retry); retry++) {
        answer = request(address, method, firstByte);
      }
      int status = answer.getResponseCode();
      if (status / 100 != 2 && !REDIRECTS.contains(status)) {
        boolean isFinal = "EntryNotFound".equals(answer.getHeaderField("X-Error-Code"));
        answer.disconnect();
        throw new StatusException(status, file, isFinal);
      }
      if (suffices.test(answer) || status / 100 == 2) {
        return answer;
      }
      String location = answer.getHeaderField("Location");
      answer.disconnect();
      address = redirected(address, Objects.requireNonNullElse(location, ""), file);
    }
    throw new IOException("too many redirects for " + file);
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
    request.setReadTimeout(
        method.equals("HEAD")
            ? settings.describeTimeoutMillis()
            : settings.downloadTimeoutMillis());
    request.setRequestProperty("User-Agent", "stemma");
    request.setRequestProperty("Accept", "*/*");
    request.setRequestProperty("Accept-Encoding", "identity");
    request.setRequestProperty("Connection", "close"); // Kept connections need a thread.
    if (firstByte > 0) {
      request.setRequestProperty("Range", "bytes=" + firstByte + "-");
    }
    if (token.isPresent() && origin(address).equals(origin(settings.endpoint()))) {
      request.setRequestProperty("Authorization", "Bearer " + token.get());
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
