package dev.stemma.transformer.internal.hub;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** The environment variables of Python's {@code huggingface_hub}, with its order of precedence. */
final class HubSettings {
  private static final double DEFAULT_TIMEOUT_SECONDS = 10;

  private final Map<String, String> environment;

  HubSettings(Map<String, String> environment) {
    this.environment = Map.copyOf(environment);
  }

  /** The first of these variables that is set and not blank. */
  Optional<String> variable(String... names) {
    return Arrays.stream(names)
        .map(name -> environment.getOrDefault(name, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }

  Path cache() {
    return path("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE").orElseGet(() -> home().resolve("hub"));
  }

  boolean offline() {
    return isOn("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE");
  }

  private boolean isOn(String... names) {
    return variable(names).filter(value -> value.matches("(?i)1|on|yes|true")).isPresent();
  }

  /** The hub's address, with no slash at its end. */
  URI endpoint() {
    String address = variable("HF_ENDPOINT").orElse("https://huggingface.co");
    String refusal = "HF_ENDPOINT is not a web address. Write it like https://huggingface.co.";
    try {
      URI endpoint = new URI(address.replaceAll("/+$", ""));
      if (!Http.isWebAddress(endpoint)) {
        throw new InvalidInputException(refusal);
      }
      return endpoint;
    } catch (URISyntaxException e) {
      throw new InvalidInputException(refusal, e);
    }
  }

  /** {@code HF_TOKEN}, or the token that {@code hf auth login} saved. */
  Optional<String> token() throws IOException {
    if (isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
      return Optional.empty();
    }
    Optional<String> token = variable("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    Path saved = path("HF_TOKEN_PATH").orElseGet(() -> home().resolve("token"));
    if (token.isEmpty() && Files.isReadable(saved)) {
      token = Optional.of(Files.readString(saved).strip()).filter(text -> !text.isEmpty());
    }
    if (token.isPresent() && !token.get().matches("\\p{Graph}+")) {
      throw new InvalidInputException(
          "The token in HF_TOKEN or " + saved + " holds spaces or odd characters. Copy it again.");
    }
    return token;
  }

  /** How long the hub may stay silent when asked about a file, or during a download. */
  int timeoutMillis(String method) {
    String name = method.equals("HEAD") ? "HF_HUB_ETAG_TIMEOUT" : "HF_HUB_DOWNLOAD_TIMEOUT";
    Optional<String> seconds = variable(name);
    if (seconds.isPresent() && !seconds.get().matches("\\d+(\\.\\d+)?")) {
      throw new InvalidInputException(name + " must be a number of seconds, such as 30.");
    }
    // The cast saturates, so a huge value means the longest wait there is.
    return (int) (1000 * seconds.map(Double::parseDouble).orElse(DEFAULT_TIMEOUT_SECONDS));
  }

  private Path home() {
    Path caches = path("XDG_CACHE_HOME").orElseGet(() -> Path.of(userHome(), ".cache"));
    return path("HF_HOME").orElse(caches.resolve("huggingface"));
  }

  private Optional<Path> path(String... names) {
    return variable(names)
        .map(value -> value.matches("~(/.*)?") ? userHome() + value.substring(1) : value)
        .map(Path::of);
  }

  private String userHome() {
    return variable("HOME").orElseGet(() -> System.getProperty("user.home"));
  }
}
