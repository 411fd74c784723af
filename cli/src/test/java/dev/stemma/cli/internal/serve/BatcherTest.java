package dev.stemma.cli.internal.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.tensor.InvalidInputException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BatcherTest {
  private static final ServedModel COPYING =
      new ServedModel("copying", Set.of(), new Annotator(null, null, null));

  private final Map<String, Object> answers = new ConcurrentHashMap<>();

  @Test
  void requestsThatWaitTogetherShareABatchAndABadOneFailsAlone() throws InterruptedException {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    List<Thread> clients = new ArrayList<>();
    try (Batcher batcher = new Batcher()) {
      for (String form : List.of("a", "b", "", "c")) {
        Queue<String> forms = new ArrayDeque<>(List.of(form));
        Source source =
            () -> gate.join() && !forms.isEmpty() ? Sentence.of(List.of(forms.remove())) : null;
        clients.add(Thread.ofPlatform().start(() -> ask(batcher, form, source)));
        while (Stream.of(clients.getLast().getStackTrace())
            .noneMatch(frame -> frame.getMethodName().equals("join"))) {
          Thread.sleep(1);
        }
      }
      gate.complete(true);
      for (Thread client : clients) {
        client.join();
      }
      assertThat(batcher.batches()).isEqualTo(1);
    }
    assertThat(answers)
        .isEqualTo(Map.of("a", List.of("a"), "b", List.of("b"), "c", List.of("c"), "", "refused"));
  }

  private void ask(Batcher batcher, String name, Source source) {
    try {
      batcher.parse(
          new Job(COPYING, Decoding.DEFAULT, source), parsed -> answers.put(name, parsed.forms()));
    } catch (InvalidInputException _) {
      answers.put(name, "refused");
    }
  }
}
