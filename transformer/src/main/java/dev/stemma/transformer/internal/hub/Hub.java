package dev.stemma.transformer.internal.hub;

import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.internal.checkpoint.Checkpoints;
import dev.stemma.transformer.internal.checkpoint.ShardIndex;
import dev.stemma.transformer.internal.checkpoint.WeightsFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the name of a published model into a folder, downloading what the cache lacks. */
public final class Hub {
  private static final Logger LOG = LoggerFactory.getLogger(Hub.class);
  private static final String CONFIG = "config.json";
  private static final List<String> TOKENIZER_FILES =
      List.of(
          "tokenizer.json",
          "tokenizer_config.json",
          "special_tokens_map.json",
          "added_tokens.json",
          "vocab.txt",
          "vocab.json",
          "merges.txt",
          "spiece.model",
          "sentencepiece.bpe.model");
  // "--" is barred because the cache writes it for "/".
  private static final Pattern NAME =
      Pattern.compile(
          "(?![^@]*--|.*\\.\\.)(?<model>(\\w[\\w.-]{0,95}/)?\\w[\\w.-]{0,95})"
              + "(@(?<revision>\\w[\\w.-]{0,95}(/\\w[\\w.-]{0,95}){0,7}))?");

  private final HubSettings settings;
  private final Http http;

  Hub(HubSettings settings) {
    this.settings = settings;
    http = new Http(settings);
  }

  /** A client that follows {@code HF_HOME}, {@code HF_ENDPOINT}, {@code HTTPS_PROXY} and so on. */
  public static Hub fromEnvironment() {
    return new Hub(new HubSettings(System.getenv()));
  }

  /**
   * A folder itself, or the cached folder with the configuration, tokenizer and weights of {@code
   * NAME} or {@code NAME@REVISION}.
   */
  public Path resolve(String nameOrFolder) {
    Path folder = resolveWithoutWeights(nameOrFolder);
    fetchWeights(nameOrFolder, folder);
    return folder;
  }

  /** As {@link #resolve(String)}, but downloads weights only to update those in the cache. */
  public Path resolveWithoutWeights(String nameOrFolder) {
    return resolve(
        nameOrFolder,
        cache -> cache.commit().map(cache::snapshot).filter(f -> Files.exists(f.resolve(CONFIG))),
        Hub::downloadEncoder);
  }

  /** Adds the weights to the folder that a name resolved to. */
  public void fetchWeights(String nameOrFolder, Path resolved) {
    if (!isFolder(nameOrFolder)
        && !hasWeights(resolved)
        && !gatherWeights(resolved, file -> fetch(nameOrFolder, resolved, file))) {
      throw noWeights(nameOrFolder);
    }
  }

  /**
   * As {@link #resolve(String)}, for a model whose file {@code index} lists its other files.
   *
   * @param listed reads their names, which must be plain ones, from a folder that has the index
   */
  public Path resolveListed(
      String nameOrFolder, String index, Function<Path, Collection<String>> listed) {
    Function<ModelCache, Optional<Path>> cached =
        cache ->
            cache
                .commit()
                .map(cache::snapshot)
                .filter(folder -> Files.exists(folder.resolve(index)))
                .filter(
                    folder ->
                        listed.apply(folder).stream().map(folder::resolve).allMatch(Files::exists));
    return resolve(
        nameOrFolder,
        cached,
        (remote, revision, cache) -> {
          RemoteFile first = remote.describe(revision, index);
          Snapshot snapshot = new Snapshot(remote, cache, first.commit());
          snapshot.add(first);
          for (String file : listed.apply(snapshot.folder())) {
            if (!snapshot.addIfPublished(file)) {
              throw new InvalidInputException(
                  "%s on the hub lacks %s, which its %s lists. Its owner must upload the whole folder."
                      .formatted(nameOrFolder, file, index));
            }
          }
          cache.setCommit(first.commit());
          return snapshot.folder();
        });
  }

  /** Whether a model on the hub could have this name. */
  public static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  /** The commit that a name last resolved to, or none for a folder. It does not ask the hub. */
  public Optional<String> commit(String nameOrFolder) {
    Matcher parts = NAME.matcher(nameOrFolder);
    return isFolder(nameOrFolder) || !parts.matches() ? Optional.empty() : cacheOf(parts).commit();
  }

  /**
   * Adds a further file to the folder that a name resolved to, and says whether the model has it. A
   * file that was merely never fetched is not taken for one that the model lacks.
   */
  public boolean fetch(String nameOrFolder, Path resolved, String file) {
    Matcher parts = NAME.matcher(nameOrFolder);
    boolean present = Files.exists(resolved.resolve(file));
    if (present || isFolder(nameOrFolder) || !parts.matches()) {
      return present;
    }
    ModelCache cache = cacheOf(parts);
    String commit = String.valueOf(resolved.getFileName());
    if (cache.isKnownAbsent(commit, file)) {
      return false;
    }
    if (settings.offline()) {
      throw notCached(nameOrFolder);
    }
    try {
      RemoteModel remote = new RemoteModel(http, parts.group("model"), true);
      return new Snapshot(remote, cache, commit).addIfPublished(file);
    } catch (IOException e) {
      throw failure(nameOrFolder, e);
    }
  }

  private ModelCache cacheOf(Matcher name) {
    return new ModelCache(settings.cache(), name.group("model"), revision(name));
  }

  private static String revision(Matcher name) {
    return Objects.requireNonNullElse(name.group("revision"), "main");
  }

  /** Brings a revision's files into the cache, and returns their folder. */
  private interface Fetch {
    Path run(RemoteModel remote, String revision, ModelCache cache) throws IOException;
  }

  private Path resolve(String name, Function<ModelCache, Optional<Path>> cached, Fetch fetch) {
    if (isFolder(name)) {
      return Path.of(name);
    }
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      throw new InvalidInputException(
          "There is no folder '%s'. Give a checkpoint's folder, or a hub name like %s."
              .formatted(name, "google-bert/bert-base-cased"));
    }
    ModelCache cache = cacheOf(parts);
    if (settings.offline()) {
      return cached.apply(cache).orElseThrow(() -> notCached(name));
    }
    try {
      boolean patient = cached.apply(cache).isEmpty();
      RemoteModel remote = new RemoteModel(http, parts.group("model"), patient);
      return fetch.run(remote, revision(parts), cache);
    } catch (IOException e) {
      Path copy = cached.apply(cache).orElseThrow(() -> failure(name, e));
      LOG.warn("Using the cached copy of {}, which cannot be updated: {}", name, reason(e));
      return copy;
    }
  }

  private static Path downloadEncoder(RemoteModel remote, String revision, ModelCache cache)
      throws IOException {
    RemoteFile config = remote.describe(revision, CONFIG);
    Snapshot snapshot = new Snapshot(remote, cache, config.commit());
    snapshot.add(config);
    for (String file : TOKENIZER_FILES) {
      snapshot.addIfPublished(file);
    }
    // A commit without its weights must not hide an older one that has them.
    boolean hadWeights = cache.commit().map(cache::snapshot).filter(Hub::hasWeights).isPresent();
    if (hadWeights
        && !hasWeights(snapshot.folder())
        && !gatherWeights(snapshot.folder(), snapshot::addIfPublished)) {
      throw noWeights(remote.name());
    }
    cache.setCommit(config.commit());
    return snapshot.folder();
  }

  private static boolean hasWeights(Path folder) {
    return gatherWeights(folder, file -> Files.exists(folder.resolve(file)));
  }

  private static InvalidInputException noWeights(String name) {
    return new InvalidInputException(
        "The hub has no complete weights for %s: none of %s. Choose another encoder."
            .formatted(name, WeightsFormat.allNames()));
  }

  /** Makes a file appear in a folder if it can, and says whether it is there. */
  private interface Provider<E extends Exception> {
    boolean provide(String file) throws E;
  }

  /** Asks for the set of weights that {@link Checkpoints} will open. False if it is incomplete. */
  private static <E extends Exception> boolean gatherWeights(Path folder, Provider<E> files)
      throws E {
    for (WeightsFormat format : WeightsFormat.values()) {
      if (files.provide(format.fileName())) {
        return true;
      }
      if (files.provide(format.indexName())) {
        for (String shard : ShardIndex.read(folder.resolve(format.indexName())).shards()) {
          if (!files.provide(shard)) {
            return false;
          }
        }
        return true;
      }
    }
    return false;
  }

  private static boolean isFolder(String name) {
    try {
      return !name.isEmpty() && Files.isDirectory(Path.of(name));
    } catch (InvalidPathException e) {
      return false;
    }
  }

  private InvalidInputException notCached(String name) {
    return new InvalidInputException(
        ("'%s' is neither a folder nor a complete model in %s, and the hub is switched off. "
                + "Check the spelling, or unset HF_HUB_OFFLINE.")
            .formatted(name, settings.cache()));
  }

  private RuntimeException failure(String name, IOException cause) {
    if (cause instanceof StatusException status && status.isRefusal()) {
      return new InvalidInputException(
          ("'%s' is neither a folder nor a model that the hub gives out (%s). "
                  + "Check the spelling; for a private or gated model, set HF_TOKEN%s.")
              .formatted(
                  name, reason(cause), http.tokenWasRejected ? " anew: yours is rejected" : ""),
          cause);
    }
    return new UncheckedIOException(
        "'%s' is not a folder, and downloading it from %s into %s failed (%s). %s"
            .formatted(
                name,
                settings.endpoint().getHost(),
                settings.cache(),
                reason(cause),
                remedy(cause)),
        cause);
  }

  private static String remedy(IOException cause) {
    return switch (cause) {
      case SSLHandshakeException _ ->
          "If a proxy or mirror has its own certificate, name that in SSL_CERT_FILE.";
      case StatusException answer when answer.status() == HttpURLConnection.HTTP_PROXY_AUTH ->
          "Give the proxy's user and password in HTTPS_PROXY or HTTP_PROXY.";
      case StatusException answer when answer.status() == Http.TOO_MANY_REQUESTS ->
          "The hub limits requests. Try later, or set HF_TOKEN.";
      default -> "Check the spelling, the network and the disk; the next try resumes.";
    };
  }

  private static String reason(IOException e) {
    boolean ours = e instanceof StatusException || e.getClass() == IOException.class;
    return ours ? String.valueOf(e.getMessage()) : e.toString();
  }
}
