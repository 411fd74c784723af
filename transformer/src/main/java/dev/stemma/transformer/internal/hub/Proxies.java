package dev.stemma.transformer.internal.hub;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The proxy variables that curl and Python read, and the JDK does not. */
final class Proxies {
  private static final int SOCKS_PORT = 1080;

  private Proxies() {}

  /** A connection, not yet made. Where no variable names a proxy, the JVM's own settings hold. */
  static HttpURLConnection connect(HubSettings settings, URI address) throws IOException {
    String name = address.getScheme().toLowerCase(Locale.ROOT) + "_proxy";
    Optional<String> value =
        settings.variable(name, name.toUpperCase(Locale.ROOT), "all_proxy", "ALL_PROXY");
    if (value.isEmpty()) {
      return (HttpURLConnection) address.toURL().openConnection();
    }
    if (isExempt(settings.variable("no_proxy", "NO_PROXY").orElse(""), address)) {
      return (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    }
    URI proxy = parse(value.get(), name);
    boolean socks = proxy.getScheme().startsWith("socks");
    int port = socks && proxy.getPort() < 0 ? SOCKS_PORT : Http.port(proxy);
    Proxy route =
        new Proxy(
            socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP,
            new InetSocketAddress(proxy.getHost(), port));
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection(route);
    if (proxy.getUserInfo() != null) {
      connection.setAuthenticator(new ProxyLogin(proxy.getUserInfo()));
    }
    return connection;
  }

  /** Whether a list such as {@code localhost,.example.org,mirror:8080} covers an address. */
  static boolean isExempt(String exemptions, URI address) {
    String host = "." + address.getHost().toLowerCase(Locale.ROOT);
    String hostAndPort = host + ":" + Http.port(address);
    return Arrays.stream(exemptions.toLowerCase(Locale.ROOT).split("[,\\s]+"))
        .map(entry -> "." + entry.replaceFirst("^\\*?\\.", ""))
        .anyMatch(end -> end.equals(".*") || host.endsWith(end) || hostAndPort.endsWith(end));
  }

  private static URI parse(String value, String variable) {
    try {
      URI proxy = new URI(value.contains("://") ? value : "http://" + value);
      if (proxy.getHost() != null
          && proxy.getPort() <= 0xFFFF
          && String.valueOf(proxy.getScheme()).matches("http|socks5h?")) {
        return proxy;
      }
    } catch (URISyntaxException _) {
      // The value may hold a password, so neither the message nor a cause repeats it.
    }
    throw new InvalidInputException(
        "%s or ALL_PROXY is no usable proxy. Write it like http://host:3128 or socks5://host."
            .formatted(variable.toUpperCase(Locale.ROOT)));
  }

  /** Gives {@code user:password} to the proxy, and to no server that asks. */
  private static final class ProxyLogin extends Authenticator {
    private final PasswordAuthentication login;

    ProxyLogin(String userInfo) {
      String[] parts = userInfo.split(":", 2);
      login =
          new PasswordAuthentication(parts[0], (parts.length > 1 ? parts[1] : "").toCharArray());
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      return getRequestorType() == RequestorType.PROXY ? login : null;
    }
  }
}
