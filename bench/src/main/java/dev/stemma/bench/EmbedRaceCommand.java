package dev.stemma.bench;

import dev.stemma.bench.embed.EmbeddingComparison;
import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SurfaceToken;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "embed", description = "Sentence embeddings against ONNX Runtime's Java binding.")
final class EmbedRaceCommand implements Callable<Integer> {
  @Mixin Options options;

  @Option(
      names = "--graphs",
      paramLabel = "NAME|DIR",
      description =
          "With the encoder's onnx/model.onnx and onnx/model_quantized.onnx. Default: ${DEFAULT-VALUE}.")
  String graphs = "Xenova/all-MiniLM-L6-v2";

  @Option(
      names = "--sentences",
      paramLabel = "N",
      converter = Options.Positive.class,
      description = "Sentences in a call. Default: 1,024.")
  @Nullable Integer sentences;

  @Override
  public Integer call() throws IOException {
    List<Sentence> all = Sample.of(options.treebank).sentences();
    int count = options.choose(sentences, 1_024, 16);
    List<String> texts =
        IntStream.range(0, count)
            .mapToObj(i -> SurfaceToken.text(all.get((int) ((long) i * all.size() / count))))
            .toList();
    var comparison = new EmbeddingComparison(options.settings(), options.measurement(), graphs);
    options.publish("embed-" + options.settings().encoderName(), comparison.run(texts));
    return 0;
  }
}
