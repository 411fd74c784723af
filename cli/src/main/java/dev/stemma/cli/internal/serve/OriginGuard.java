package dev.stemma.cli.internal.serve;

import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keeps other sites' pages from using the server through a visitor's browser. */
final class OriginGuard {
  private static final Pattern LOOPBACK =
      Pattern.compile("(.+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[::1]");

  private final Set<String> proxies;
  private final String ownName;
  private final boolean answersAnyName;

  OriginGuard(String host, List<String> allowedHosts) {
    proxies = allowedHosts.stream().map(OriginGuard::name).collect(Collectors.toSet());
    ownName = name(host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host);
    InetAddress address = new InetSocketAddress(host, 0).getAddress();
    answersAnyName = proxies.isEmpty() && address != null && !address.isLoopbackAddress();
  }

  void check(Context request) {
    // A page whose own name has been pointed at this machine is of the same origin, to its browser.
    String host = Objects.requireNonNullElse(request.header("Host"), ownName);
    String name = name(host);
    if (!answersAnyName
        && !LOOPBACK.matcher(name).matches()
        && !name.equals(ownName)
        && !proxies.contains(name)) {
      throw new Refusal(
          HttpStatus.FORBIDDEN,
          "This server does not answer to that host name. Use localhost, or start it with --allow-host NAME.");
    }
    if (isForeign(request, host)) {
      throw new Refusal(
          HttpStatus.FORBIDDEN,
          "This server does not answer pages from another origin. Behind a proxy, start it with --allow-host NAME.");
    }
  }

  private boolean isForeign(Context request, String host) {
    String site = request.header("Sec-Fetch-Site");
    String origin = request.header("Origin");
    if ("same-origin".equals(site)) {
      return false; // The browser knows best, where a proxy has rewritten Host.
    }
    if (origin != null) {
      return !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host)
          && !proxies.contains(name(origin));
    }
    // An image's or a script's request has no Origin. A link to the page is welcome.
    return site != null && !site.equals("none") && !request.path().equals("/");
  }

  /** The host's name in an address, without the scheme, the port or a final dot. */
  private static String name(String address) {
    return address.toLowerCase(Locale.ROOT).replaceAll("^https?://|\\.?(:\\d+)?/?$", "");
  }
}
