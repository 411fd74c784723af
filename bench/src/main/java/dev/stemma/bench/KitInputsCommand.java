package dev.stemma.bench;

import dev.stemma.bench.whole.Sample;
import dev.stemma.parser.Sentence;
import dev.stemma.transformer.Tokenizer;
import dev.stemma.transformer.internal.hub.Hub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Writes what bin/gpu-kit packs besides code: an encoder without weights, and half a treebank. */
@Command(name = "kit-inputs", hidden = true)
final class KitInputsCommand implements Callable<Integer> {
  @Mixin Options options;

  @Override
  public Integer call() throws IOException {
    Path published = Hub.fromEnvironment().resolveWithoutWeights(options.encoder);
    Path encoder = Files.createDirectories(options.out.resolve("encoder"));
    Files.copy(published.resolve("config.json"), encoder.resolve("config.json"));
    for (Path file : Tokenizer.load(published).files()) {
      Files.copy(file, encoder.resolve(String.valueOf(file.getFileName())));
    }

    Path data = Files.createDirectories(options.out.resolve("data"));
    List<Sentence> all = Sample.of(options.treebank).sentences();
    Stream<Sentence> half = IntStream.range(0, all.size() / 2).mapToObj(i -> all.get(2 * i));
    Files.writeString(
        data.resolve("slice.conllu"), half.map(Sentence::toConllu).collect(Collectors.joining()));
    Path licence = options.treebank.resolveSibling("LICENSE.txt");
    if (Files.exists(licence)) {
      Files.copy(licence, data.resolve("LICENSE.txt"));
    }
    return 0;
  }
}
