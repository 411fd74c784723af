package dev.stemma.bench;

import dev.stemma.bench.counts.BlankEncoder;
import dev.stemma.bench.counts.Downloads;
import dev.stemma.bench.counts.GpuCounts;
import dev.stemma.bench.whole.Sample;
import dev.stemma.tensor.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "gpu-counts",
    description = "Launches and bytes of a base encoder on a GPU. It needs no card.")
final class GpuCountsCommand implements Callable<Integer> {
  private static final int STEP_PIECES = 2_600;
  private static final int PARSE_PIECES = 16_384;
  private static final int PARSED_WORDS = 12_000;

  @Mixin Options options;

  @Option(names = "--family", description = "bert (default), xlnet or modernbert.")
  String family = "bert";

  @Override
  public Integer call() throws IOException {
    Sample sample = Sample.of(options.treebank);
    GpuCounts counts = GpuCounts.of(BlankEncoder.base(family), sample, STEP_PIECES, PARSE_PIECES);
    int words = options.choose(null, PARSED_WORDS, 100);
    double download = Downloads.bytesPerWord(sample.randomBatches(1, words).getFirst());
    String table =
        counts.markdown()
            + String.format(
                Locale.ROOT,
                "\nThe bundled model, with all tasks, downloads %.0f bytes a word.\n",
                download);
    System.out.print(table);
    Files.createDirectories(options.out);
    Files.writeString(options.out.resolve("counts.md"), table);
    Json.write(
        options.out.resolve("counts.json"),
        counts.json().put("parse_download_bytes_per_word", download));
    return 0;
  }
}
