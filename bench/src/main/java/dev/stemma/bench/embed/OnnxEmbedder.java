package dev.stemma.bench.embed;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.Tokenizer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/**
 * A BERT's mean pooling on ONNX Runtime, batched as sentence-transformers batches: sorted by
 * length, so that there is little padding.
 */
final class OnnxEmbedder implements AutoCloseable {
  private static final int BATCH = 32;

  private final OrtEnvironment runtime;
  private final OrtSession session;
  private final Tokenizer tokenizer;
  private final int maxPieces;

  OnnxEmbedder(Path graph, Tokenizer tokenizer, int maxPieces, int threads) {
    // Its switch in Java comes too late for the first report.
    if (!"1".equals(System.getenv("ORT_DISABLE_TELEMETRY"))) {
      throw new InvalidInputException(
          "ONNX Runtime would report to Microsoft. Set ORT_DISABLE_TELEMETRY=1, as bin/bench does.");
    }
    this.tokenizer = tokenizer;
    this.maxPieces = maxPieces;
    runtime = OrtEnvironment.getEnvironment();
    try (var options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(threads);
      options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
      session = runtime.createSession(graph.toString(), options);
    } catch (OrtException e) {
      throw new InvalidInputException(graph + ": " + e.getMessage(), e);
    }
  }

  String version() {
    return runtime.getVersion();
  }

  float[][] embed(List<String> texts) {
    List<int[]> ids = texts.stream().map(text -> tokenizer.encode(text, maxPieces).ids()).toList();
    float[][] vectors = new float[texts.size()][];
    IntStream.range(0, texts.size())
        .boxed()
        .sorted(Comparator.comparingInt(i -> ids.get(i).length))
        .gather(Gatherers.windowFixed(BATCH))
        .forEach(batch -> embed(batch, ids, vectors));
    return vectors;
  }

  private void embed(List<Integer> batch, List<int[]> ids, float[][] vectors) {
    int longest = ids.get(batch.getLast()).length;
    long[] shape = {batch.size(), longest};
    long[] padded = new long[batch.size() * longest];
    long[] mask = new long[padded.length];
    for (int s = 0; s < batch.size(); s++) {
      int[] own = ids.get(batch.get(s));
      for (int i = 0; i < own.length; i++) {
        padded[s * longest + i] = own[i];
        mask[s * longest + i] = 1;
      }
    }
    try (var pieces = OnnxTensor.createTensor(runtime, LongBuffer.wrap(padded), shape);
        var seen = OnnxTensor.createTensor(runtime, LongBuffer.wrap(mask), shape);
        var types = OnnxTensor.createTensor(runtime, LongBuffer.allocate(mask.length), shape);
        var result =
            session.run(
                Map.of("input_ids", pieces, "attention_mask", seen, "token_type_ids", types))) {
      FloatBuffer states = ((OnnxTensor) result.get(0)).getFloatBuffer();
      float[] row = new float[states.remaining() / padded.length];
      for (int s = 0; s < batch.size(); s++) {
        states.position(s * longest * row.length);
        vectors[batch.get(s)] = unitMean(states, ids.get(batch.get(s)).length, row);
      }
    } catch (OrtException e) {
      throw new IllegalStateException(e);
    }
  }

  private static float[] unitMean(FloatBuffer states, int rows, float[] row) {
    float[] sum = new float[row.length];
    for (int r = 0; r < rows; r++) {
      states.get(row);
      for (int i = 0; i < row.length; i++) {
        sum[i] += row[i];
      }
    }
    float length = (float) Math.sqrt(EmbeddingComparison.dot(sum, sum));
    for (int i = 0; i < sum.length; i++) {
      sum[i] /= length;
    }
    return sum;
  }

  @Override
  public void close() {
    try {
      session.close();
    } catch (OrtException e) {
      throw new IllegalStateException(e);
    }
  }
}
