package dev.stemma.bench.whole;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.io.ConlluWriter;
import dev.stemma.parser.internal.io.Entry;
import dev.stemma.parser.internal.io.InputFormat;
import dev.stemma.parser.internal.io.SentenceReader;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.parser.internal.tree.TreeAlgorithm;
import dev.stemma.tensor.Device;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Parsing with packed weights. The model lives until its device is closed. */
public final class Parsing {
  private static final Decoding DECODING = new Decoding(TreeAlgorithm.MST, false);

  private final ParserModel model;

  public Parsing(Device device, String encoder, Labels labels) {
    model = Models.untrained(device, encoder, labels);
    // As if a training had found that int8 holds every weight.
    model.freeze(
        PrecisionRecord.arithmetic(device, new PrecisionRecord.Finding(List.of(), 0, 0, 0)));
  }

  /** Reads, tokenizes, scores, decodes trees, and writes a file beside the input. Returns words. */
  public long fileToFile(Path input) {
    long words = 0;
    try (SentenceReader reader = SentenceReader.open(input, InputFormat.CONLLU, null);
        OutputStream out = Files.newOutputStream(Path.of(input + ".parsed"))) {
      ConlluWriter writer = new ConlluWriter(out);
      try (ParsingPipeline pipeline = new ParsingPipeline(model, DECODING, writer::write)) {
        for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
          Sentence sentence =
              switch (entry) {
                case Entry.Accepted accepted -> accepted.sentence();
                case Entry.Refused refused -> throw refused.toException();
              };
          words += sentence.words().size();
          pipeline.add(sentence);
        }
        pipeline.drain();
      }
      writer.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return words;
  }

  /** Parses each sentence alone, as a server does under light load. Returns the words. */
  public int oneByOne(List<Sentence> sentences) {
    sentences.forEach(sentence -> ParsingPipeline.parseAll(model, DECODING, List.of(sentence)));
    return Sample.words(sentences);
  }
}
