package dev.stemma.cli.internal.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.Sentence;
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
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatcherTest {
  private static final ServedModel COPYING = new ServedModel("copying", TinyParser.PARSER);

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

  @ParameterizedTest
  @CsvSource({"10, 5000", "10, 3000000", "5000, 3000000"})
  @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aShortRequestPassesALongOneInTheMiddleOfAPart(int shortSize, int longSize)
      throws InterruptedException {
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    CompletableFuture<Sentence> endless = new CompletableFuture<>();
    Source stuck =
        () -> {
          begun.complete(true);
          return endless.join();
        };
    Queue<Sentence> two = new ArrayDeque<>(List.of(Sentence.of(List.of("a", "b"))));
    List<Sentence> parsed = new ArrayList<>();
    try (Batcher batcher = new Batcher()) {
      Thread other =
          Thread.ofPlatform()
              .start(
                  () ->
                      batcher.parse(
                          new Batcher.Job(COPYING, Set.of(), false, stuck, longSize), _ -> {}));
      begun.join();
      batcher.parse(new Batcher.Job(COPYING, Set.of(), false, two::poll, shortSize), parsed::add);
      assertThat(batcher.isParsingFor(other)).isTrue();
      endless.complete(null);
      other.join();
    }
    assertThat(parsed).hasSize(1);
  }

  private void ask(Batcher batcher, String name, Source source) {
    try {
      batcher.parse(
          new Batcher.Job(COPYING, Set.of(), false, source, 1),
          parsed -> answers.put(name, parsed.forms()));
    } catch (InvalidInputException _) {
      answers.put(name, "refused");
    }
  }
}
