package dev.stemma.bench.serve;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * One pass of clients over some sentences. Each client sends one, waits for its answer, and takes
 * the next that is left.
 *
 * @param answers in the order of the sentences
 */
record Load(double seconds, List<Answer> answers) {
  record Answer(int status, String body, boolean saysWhenToRetry, double millis) {}

  static {
    System.setProperty("http.maxConnections", Integer.toString(LoadStudy.CLIENTS)); // Kept alive.
  }

  static Load run(URI server, int clients, List<String> sentences) {
    return run(server, clients, "tokenizer=presegmented%3Bnormalized_spaces", sentences);
  }

  static Load run(URI server, int clients, String tokenizer, List<String> sentences) {
    Answer[] answers = new Answer[sentences.size()];
    AtomicInteger next = new AtomicInteger();
    Runnable client =
        () -> {
          for (int i = next.getAndIncrement(); i < answers.length; i = next.getAndIncrement()) {
            answers[i] = ask(server, tokenizer, sentences.get(i));
          }
        };
    long start = System.nanoTime();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Stream.generate(() -> CompletableFuture.runAsync(client, threads))
          .limit(clients)
          .toList()
          .forEach(CompletableFuture::join);
    }
    return new Load((double) (System.nanoTime() - start) / 1e9, List.of(answers));
  }

  /** The latency that this share of the requests did not exceed. */
  double millis(double share) {
    double[] sorted = answers.stream().mapToDouble(Answer::millis).sorted().toArray();
    return sorted[(int) Math.ceil(share * sorted.length) - 1];
  }

  long refused() {
    return answers.stream().filter(Load::isRefusal).count();
  }

  /** The answers that are no refusals and differ from those given, in more than the numbering. */
  long unlike(List<String> expected) throws IOException {
    ObjectMapper json = new ObjectMapper();
    long unlike = 0;
    for (int i = 0; i < answers.size(); i++) {
      Answer answer = answers.get(i);
      String renumbered = expected.get(i).replaceFirst("# sent_id = \\d+", "# sent_id = 1");
      boolean same =
          answer.status == HttpURLConnection.HTTP_OK
              && json.readTree(answer.body).path("result").asText().equals(renumbered);
      unlike += same || isRefusal(answer) ? 0 : 1;
    }
    return unlike;
  }

  private static boolean isRefusal(Answer answer) {
    return answer.status == HttpURLConnection.HTTP_UNAVAILABLE && answer.saysWhenToRetry;
  }

  /** This old client takes less of the cores, which it shares with the server, than the new one. */
  private static Answer ask(URI server, String tokenizer, String sentence) {
    String form =
        tokenizer + "&tagger&parser&data=" + URLEncoder.encode(sentence, StandardCharsets.UTF_8);
    long start = System.nanoTime();
    try {
      var http =
          (HttpURLConnection) server.resolve("process").toURL().openConnection(Proxy.NO_PROXY);
      http.setDoOutput(true);
      http.getOutputStream().write(form.getBytes(StandardCharsets.UTF_8));
      int status = http.getResponseCode();
      try (InputStream in =
          status == HttpURLConnection.HTTP_OK ? http.getInputStream() : http.getErrorStream()) {
        String body = new String(in.readAllBytes(), StandardCharsets.UTF_8);
        double millis = (double) (System.nanoTime() - start) / 1e6;
        return new Answer(status, body, http.getHeaderField("Retry-After") != null, millis);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
