package dev.stemma.cli.internal.serve;

import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Parses each request on its own thread. The parser joins those that come together, and lets short
 * ones go first.
 */
final class Jobs {
  /** What one request wants parsed. */
  record Job(ServedModel model, Set<Task> tasks, boolean scores, Source source) {}

  private final AtomicLong started = new AtomicLong();

  /** Hands all the job's sentences to the output, in order and on this thread. */
  void parse(Job job, Consumer<Sentence> output) {
    started.incrementAndGet();
    try (Stream<Sentence> sentences = sentencesOf(job)) {
      sentences.forEach(output);
    }
  }

  long started() {
    return started.get();
  }

  private static Stream<Sentence> sentencesOf(Job job) {
    Stream<Sentence> read = Stream.generate(job.source::next).takeWhile(Objects::nonNull);
    ParseOptions options = ParseOptions.defaults().withScores(job.scores);
    return job.tasks.isEmpty()
        ? read
        : job.model.parser().with(options.withTasks(job.tasks)).parseAll(read);
  }
}
