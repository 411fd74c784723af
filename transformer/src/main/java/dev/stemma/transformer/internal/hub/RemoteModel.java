package dev.stemma.transformer.internal.hub;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Map;

/** One model on the hub, whose files lie at {@code ENDPOINT/NAME/resolve/REVISION/FILE}. */
final class RemoteModel {
  private final Http http;
  private final URI endpoint;
  private final String name;

  RemoteModel(HubSettings settings, String name, boolean patient) throws IOException {
    this.http = new Http(settings, patient);
    this.endpoint = settings.endpoint();
    this.name = name;
  }

  String name() {
    return name;
  }

  RemoteFile describe(String revision, String file) throws IOException {
    // The hub describes a large file in the very answer that redirects to its storage.
    Map<String, String> headers = http.head(address(revision, file), "x-linked-etag");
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
    return http.get(address(file.commit(), file.name()), first);
  }

  private URI address(String revision, String file) {
    return URI.create(
        endpoint + "/" + name + "/resolve/" + revision.replace("/", "%2F") + "/" + file);
  }
}
