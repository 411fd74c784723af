package dev.stemma.cli.internal;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.SentenceWriter;
import dev.stemma.parser.Word;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;

/** The sentences that a command looks through: CoNLL-U as it is, and text as it is parsed. */
final class SearchInput {
  /** The columns that place a row of results in the corpus. */
  static final List<String> COLUMNS = List.of("doc_id", "sent_id", "lang", "sentence");

  @Mixin private InputFlags input;
  @Mixin private ModelFlags model;
  @Mixin private DeviceFlags device;

  private final Selection selection = new Selection();
  private boolean isEmpty = true;
  private boolean hasTrees;

  /** Knows the document of the sentence that was handed over last. */
  Selection selection() {
    return selection;
  }

  /** The cells of the {@link #COLUMNS} for that sentence, in a list that takes more. */
  List<String> cells(Sentence sentence) {
    return new ArrayList<>(
        List.of(
            selection.document().id(),
            selection.id(),
            sentence.comment("lang").orElse(""),
            sentence.text()));
  }

  void requireApart(List<Path> files, OutputFlag target) {
    target.requireApart(input.paths(files));
    target.requireApart(model::files);
  }

  /** A model is loaded only if it is named or needed. Naming one has CoNLL-U parsed anew. */
  void forEach(Streams streams, List<Path> files, Consumer<Sentence> action, Runnable flush) {
    List<Input> inputs =
        input.inputs(streams, files).stream()
            .map(source -> source.withCodePointOffsets(true).withDetectedFormat())
            .toList();
    SentenceWriter out =
        new SentenceWriter() {
          @Override
          public void write(Entry entry) {
            hasTrees =
                hasTrees
                    || entry.sentence().words().stream().anyMatch(w -> w.head() != Word.NO_HEAD);
            isEmpty = false;
            selection.see(entry.sentence());
            action.accept(entry.sentence());
          }

          @Override
          public void flush() {
            flush.run();
          }
        };
    for (int start = 0, end; start < inputs.size(); start = end) {
      selection.startFile();
      end = start;
      while (end < inputs.size() && needsParsing(inputs.get(end))) {
        end++;
      }
      if (end > start) {
        parse(streams, inputs.subList(start, end), out);
      } else {
        try (Stream<Sentence> sentences = inputs.get(end++).sentences()) {
          sentences.forEach(out::write);
        }
      }
    }
    if (!isEmpty && !hasTrees) {
      streams.err().println("This CoNLL-U has no trees. To have it parsed first, name a --model.");
    }
  }

  private boolean needsParsing(Input source) {
    return model.isGiven() || source.detectFormat() != InputFormat.CONLLU;
  }

  private void parse(Streams streams, List<Input> inputs, SentenceWriter out) {
    device.use(
        streams,
        opened -> {
          try (Parser parser = model.load(opened)) {
            parser.parse(inputs, out);
          }
        });
  }
}
