package dev.stemma.bench.whole;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.OutputFormat;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.Annotators;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.io.Treebanks;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.parser.internal.model.Decoding;
import dev.stemma.parser.internal.model.Labels;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.parser.internal.store.PrecisionRecord;
import dev.stemma.tensor.Device;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Parsing with packed weights. The model lives until its device is closed. */
public final class Parsing {
  private static final Decoding DECODING = new Decoding(TreeAlgorithm.MST, false);

  private final ParserModel model;

  public Parsing(Device device, String encoder, Labels labels) {
    model = Models.untrained(device, encoder, labels);
    // As if a training had found that int8 holds every weight.
    model.freeze(
        PrecisionRecord.arithmetic(device, new PrecisionRecord.Finding(List.of(), 0, 0, 0, true)));
  }

  /** Reads, tokenizes, scores, decodes trees, and writes a file beside the input. Returns words. */
  public long fileToFile(Path input) {
    AtomicLong words = new AtomicLong();
    try (Stream<Sentence> in = Input.of(input).withFormat(InputFormat.CONLLU).sentences();
        OutputStream file = Files.newOutputStream(Path.of(input + ".parsed"));
        SentenceWriter out = SentenceWriter.of(file, "the output", OutputFormat.CONLLU);
        var pipeline =
            new ParsingPipeline(
                new Annotators(new Annotator(null, model, null)),
                LanguageChoice.by(null),
                DECODING,
                out)) {
      in.forEach(
          sentence -> {
            words.addAndGet(sentence.words().size());
            pipeline.add(sentence);
          });
      pipeline.drain();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return words.get();
  }

  /** Throws unless {@link #fileToFile} has written a tree over the words of each sentence. */
  public void requireParsed(Path input) {
    List<Sentence> given = Treebanks.read(List.of(input), null);
    List<Sentence> parsed = Treebanks.read(List.of(Path.of(input + ".parsed")), null);
    if (!parsed.stream()
            .map(Sentence::forms)
            .toList()
            .equals(given.stream().map(Sentence::forms).toList())
        || parsed.stream()
            .flatMap(s -> s.words().stream())
            .anyMatch(w -> w.head() == Word.NO_HEAD)) {
      throw new IllegalStateException("The timed parse is wrong: words or heads are missing");
    }
  }

  public void requireSameAlone(List<Sentence> sentences) {
    List<Sentence> alone =
        sentences.stream()
            .flatMap(s -> ParsingPipeline.parseAll(model, DECODING, List.of(s)).stream())
            .toList();
    if (!alone.equals(ParsingPipeline.parseAll(model, DECODING, sentences))) {
      throw new IllegalStateException("The timed parse is wrong: it depends on the batch");
    }
  }

  /** Parses each sentence alone, as a server does under light load. Returns the words. */
  public int oneByOne(List<Sentence> sentences) {
    sentences.forEach(sentence -> ParsingPipeline.parseAll(model, DECODING, List.of(sentence)));
    return Sample.words(sentences);
  }
}
