package dev.stemma.parser;

import dev.stemma.parser.internal.Guard;
import dev.stemma.parser.internal.Splitting;
import dev.stemma.parser.internal.io.ByteSource;
import dev.stemma.parser.internal.io.DocumentReader;
import dev.stemma.parser.internal.io.ItemReader;
import dev.stemma.parser.internal.io.LineReader;
import dev.stemma.parser.internal.io.TableRows;
import dev.stemma.parser.internal.segment.Segmenters;
import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file, a stream or a string, and how to read it. Files and streams may be compressed with gzip,
 * xz or bzip2. Reading takes bounded memory, and starts anew with each use.
 *
 * {@snippet :
 * try (Stream<Sentence> gold = Input.of(Path.of("test.conllu.gz")).sentences()) {
 *   System.out.println(gold.count());
 * }
 * }
 */
public final class Input {
  /**
   * An input's unpacked bytes, for whoever cuts it into {@linkplain #ofPart parts}.
   *
   * @param bytes for the caller to close
   * @param encoding the byte order mark's, or else the one that was asked for
   */
  public record Content(InputStream bytes, Charset encoding) {}

  private final String name;
  private final Supplier<InputStream> opener;

  // Set only on a copy that no one else has seen yet.
  private InputFormat format = InputFormat.AUTO;
  private Charset encoding = StandardCharsets.UTF_8;
  private LongConsumer progress = _ -> {};
  private @Nullable String text;
  private @Nullable String documentId;
  private @Nullable Part part;
  private @Nullable String textColumn;
  private @Nullable String idColumn;
  private boolean mayWait;
  private boolean inCodePoints;
  private boolean oneOfSeveral;
  private boolean beforeConllu;

  private record Part(long firstLine, long firstId) {}

  private Input(String name, Supplier<InputStream> opener) {
    this.name = name;
    this.opener = opener;
  }

  /**
   * A file.
   *
   * @throws InvalidInputException if there is none
   */
  public static Input of(Path file) {
    ByteSource.requireFile(file);
    return new Input(file.toString(), () -> ByteSource.openFile(file))
        .with(input -> input.mayWait = !Files.isRegularFile(file));
  }

  /** A stream, which can be read once and is closed in the end. Messages call it {@code name}. */
  public static Input of(InputStream bytes, String name) {
    return new Input(name, () -> bytes).with(input -> input.mayWait = true);
  }

  /**
   * A string. Messages call it {@code name}.
   *
   * @throws InvalidInputException if it has an unpaired surrogate
   */
  public static Input ofText(String text, String name) {
    if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new InvalidInputException(
          name + ": it has an unpaired surrogate, which is no character. Remove it.");
    }
    return new Input(name, () -> new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)))
        .with(input -> input.text = text);
  }

  /**
   * A part of a file's {@link #content}, which starts between two sentences.
   *
   * @param firstLine where in the file it starts, for messages
   * @param firstId the first {@code sent_id}, where the input has none of its own
   */
  public static Input ofPart(Content content, String name, long firstLine, long firstId) {
    return new Input(name, content::bytes)
        .withEncoding(content.encoding)
        .with(input -> input.part = new Part(firstLine, firstId));
  }

  /** The default is {@link InputFormat#AUTO}. */
  public Input withFormat(InputFormat format) {
    return with(input -> input.format = format);
  }

  /** The default is UTF-8. A byte order mark overrules it. */
  public Input withEncoding(Charset encoding) {
    return with(input -> input.encoding = encoding);
  }

  /** Unless the input is CoNLL-U or a table, its first sentence gets this {@code # newdoc id}. */
  public Input withDocumentId(String id) {
    return with(input -> input.documentId = id);
  }

  /**
   * A table's column of text, in any letter case. The default is {@code text}. A number, from 1,
   * says that the table has no header. With this, {@code AUTO} reads a table.
   */
  public Input withTextColumn(String name) {
    return with(input -> input.textColumn = name);
  }

  /** A table's column of ids. The default is {@code id} or {@code doc_id}, or the row's number. */
  public Input withIdColumn(String name) {
    return with(input -> input.idColumn = name);
  }

  /** Whether a {@link Span} counts code points, as Python and R do, and not UTF-16 units. */
  public Input withCodePointOffsets(boolean inCodePoints) {
    return with(input -> input.inCodePoints = inCodePoints);
  }

  /** The listener hears the size of each block that is read from the file or the stream. */
  public Input withProgress(LongConsumer listener) {
    return with(input -> input.progress = listener);
  }

  /** Returns what messages call it. */
  public String name() {
    return name;
  }

  /**
   * Reads the sentences as they stand. Close the stream, which throws {@link InvalidInputException}
   * at the first bad line. Raw text needs a model: see {@link Parser#split}.
   */
  public Stream<Sentence> sentences() {
    return entries().map(Entry::sentence);
  }

  /** As {@link #sentences}, but it goes on after a bad one. */
  public Stream<Entry> entries() {
    return entries(null, false, Guard.NONE);
  }

  /**
   * Gives {@code action} each line and its number.
   *
   * @param beforeWaiting runs when a pipe has nothing more for now
   */
  public void forEachLine(ObjLongConsumer<String> action, Runnable beforeWaiting) {
    try (LineReader lines = lines(beforeWaiting)) {
      lines.forEach(action);
    }
  }

  /**
   * Gives {@code action} each row of a table, or else each line that is not blank, as a text. A
   * line's id is its number.
   *
   * @param beforeWaiting runs when a pipe has nothing more for now
   * @throws InvalidInputException at a bad row, or if the input is CoNLL-U
   */
  public void forEachText(BiConsumer<DocumentHeader, String> action, Runnable beforeWaiting) {
    try (ItemReader reader = reader(beforeWaiting)) {
      reader.forEachText(action);
    }
  }

  /**
   * Opens a table of CSV, TSV or JSONL. Its header is the first line that has these columns, in any
   * letter case. If they are numbers, it has no header, and its columns are named from 1.
   *
   * @throws InvalidInputException if it lacks one of them
   */
  public TableReader table(String column, String... more) {
    List<String> required = Stream.concat(Stream.of(column), Stream.of(more)).toList();
    return new TableReader(TableRows.of(lines(() -> {}), required));
  }

  /** Returns the format, with {@code AUTO} settled by a look at the first lines. */
  public InputFormat detectFormat() {
    if (format != InputFormat.AUTO) {
      return format;
    }
    try (ItemReader reader = reader(() -> {})) {
      return reader.format();
    }
  }

  /**
   * Returns this input with its format settled. Unlike {@link #detectFormat}, it spares a stream.
   */
  public Input withDetectedFormat() {
    if (!mayWait || format != InputFormat.AUTO) {
      return withFormat(detectFormat());
    }
    BufferedInputStream bytes = new BufferedInputStream(opener.get());
    bytes.mark(Integer.MAX_VALUE);
    InputFormat found = copy(name, () -> CloseShieldInputStream.wrap(bytes)).detectFormat();
    try {
      bytes.reset();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    bytes.mark(0);
    return copy(name, () -> bytes).withFormat(found);
  }

  /** Opens the bytes, and unpacks them as they are read. */
  public Content content() {
    return content(() -> {});
  }

  Stream<Entry> entries(@Nullable Segmenters segmenters, boolean offsets, Guard guard) {
    Queue<Entry> ready = new ArrayDeque<>();
    Splitting splitting = new Splitting(segmenters, offsets, ready::add);
    ItemReader reader = begin(splitting, () -> {});
    return QueueSpliterator.stream(ready, () -> guard.run(() -> splitting.take(reader.next())))
        .onClose(splitting::close)
        .onClose(reader::close);
  }

  /** Readies inputs to be read one after another, so that no id that is made up clashes. */
  static List<Input> inTurn(List<Input> inputs) {
    int conllu = inputs.size() - 1;
    while (conllu > 0 && !inputs.get(conllu).mayBeConllu()) {
      conllu--;
    }
    List<Input> ready = new ArrayList<>();
    for (Input input : inputs) {
      Input copy = input.with(it -> it.oneOfSeveral = inputs.size() > 1);
      copy.beforeConllu = ready.size() < conllu;
      ready.add(copy);
    }
    return ready;
  }

  /** A stream cannot be looked at before its turn. */
  private boolean mayBeConllu() {
    try {
      return format == InputFormat.CONLLU
          || (format == InputFormat.AUTO
              && (mayWait
                  || part != null
                  || withProgress(_ -> {}).detectFormat() == InputFormat.CONLLU));
    } catch (InvalidInputException _) {
      return false; // It is refused in its turn.
    }
  }

  /** Opens the input as the next one of a splitting. */
  ItemReader begin(Splitting splitting, Runnable beforeWaiting) {
    ItemReader reader = reader(beforeWaiting);
    try {
      String id = documentId == null && oneOfSeveral ? name : documentId;
      splitting.begin(new Splitting.Source(name, reader.format(), id, beforeConllu, inCodePoints));
    } catch (RuntimeException e) {
      reader.close();
      throw e;
    }
    if (part != null) {
      splitting.numberFrom(part.firstId);
    }
    return reader;
  }

  private ItemReader reader(Runnable beforeWaiting) {
    return ItemReader.of(
        lines(beforeWaiting),
        format,
        new DocumentReader.Options(textColumn, idColumn, oneOfSeveral ? name + ":" : ""));
  }

  private LineReader lines(Runnable beforeWaiting) {
    if (text != null) {
      return LineReader.of(text, name);
    }
    return LineReader.of(content(beforeWaiting), name, part == null ? 1 : part.firstLine);
  }

  private Content content(Runnable beforeWaiting) {
    return part != null
        ? new Content(opener.get(), encoding)
        : ByteSource.unpack(
            opener.get(), name, encoding, progress, mayWait ? beforeWaiting : () -> {});
  }

  private Input with(Consumer<Input> change) {
    Input copy = copy(name, opener);
    change.accept(copy);
    return copy;
  }

  private Input copy(String name, Supplier<InputStream> opener) {
    Input copy = new Input(name, opener);
    copy.format = format;
    copy.encoding = encoding;
    copy.progress = progress;
    copy.text = text;
    copy.documentId = documentId;
    copy.part = part;
    copy.mayWait = mayWait;
    copy.textColumn = textColumn;
    copy.idColumn = idColumn;
    copy.inCodePoints = inCodePoints;
    copy.oneOfSeveral = oneOfSeveral;
    copy.beforeConllu = beforeConllu;
    return copy;
  }
}
