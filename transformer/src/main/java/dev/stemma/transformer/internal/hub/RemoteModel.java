package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** One model on the hub, whose files lie at {@code ENDPOINT/NAME/resolve/REVISION/FILE}. */
record RemoteModel(Http http, String name, boolean patient) {
  RemoteFile describe(String revision, String file) throws IOException {
    Map<String, String> headers = new HashMap<>();
    Predicate<HttpURLConnection> collect =
        answer -> {
          for (String key : List.of("x-repo-commit", "x-linked-etag", "x-linked-size", "etag")) {
            Optional.ofNullable(answer.getHeaderField(key)).ifPresent(v -> headers.put(key, v));
          }
          headers.put("content-length", Http.header(answer, "content-length"));
          // The hub describes a large file in the very answer that redirects to its storage.
          return headers.containsKey("x-linked-etag");
        };
    http.send("HEAD", address(revision, file), 0, patient, collect).disconnect();
    boolean linked = headers.containsKey("x-linked-etag");
    String tag = headers.getOrDefault(linked ? "x-linked-etag" : "etag", "");
    String hash = tag.replaceAll("^W/|\"", "");
    String commit =
        RemoteFile.isCommit(revision) ? revision : headers.getOrDefault("x-repo-commit", "");
    if (!RemoteFile.isCommit(commit) || !RemoteFile.isHash(hash)) {
      throw new IOException("the server gives no valid commit and checksum for " + file);
    }
    String size = headers.getOrDefault(linked ? "x-linked-size" : "content-length", "");
    return new RemoteFile(
        file, commit, hash, size.matches("\\d{1,18}") ? Long.parseLong(size) : -1);
  }

  /** Asks for a file's bytes from {@code first} on. The answer may hold all of them instead. */
  HttpURLConnection get(RemoteFile file, long first) throws IOException {
    return http.send("GET", address(file.commit(), file.name()), first, patient, _ -> false);
  }

  private URI address(String revision, String file) {
    return URI.create(
        http.settings.endpoint()
            + "/"
            + name
            + "/resolve/"
            + revision.replace("/", "%2F")
            + "/"
            + file);
  }
}
