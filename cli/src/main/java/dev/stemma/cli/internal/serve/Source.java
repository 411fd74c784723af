package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Entry;
import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.parser.ParseOptions;
import dev.stemma.parser.Parser;
import dev.stemma.parser.Sentence;
import dev.stemma.tensor.InvalidInputException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The sentences of a request, read as they are needed. */
interface Source {
  /** Returns null at the end, and throws {@link InvalidInputException} at a bad sentence. */
  @Nullable Sentence next();

  /** Text that is read as the command line reads it. */
  static Source of(String data, InputFormat format, boolean offsets, ServedModel model) {
    Parser parser = model.parser().with(ParseOptions.defaults().withOffsets(offsets));
    Iterator<Entry> entries =
        parser.split(Input.ofText(data, "data").withFormat(format)).iterator();
    return () -> entries.hasNext() ? entries.next().sentence() : null;
  }
}
