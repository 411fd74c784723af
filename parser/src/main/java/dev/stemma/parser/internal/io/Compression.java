package dev.stemma.parser.internal.io;

import dev.stemma.tensor.InvalidInputException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** The kinds of compressed file. Reading goes by their first bytes, and writing by their names. */
public enum Compression {
  GZIP(CompressorStreamFactory.GZIP, "\\x1F\\x8B", "gz|svgz"),
  XZ(CompressorStreamFactory.XZ, "\\xFD7zX", "xz"),
  BZIP2(CompressorStreamFactory.BZIP2, "BZh[1-9]", "bz2");

  /** Four times what {@code xz -9} needs, so that no header can ask for the whole heap. */
  private static final int MEMORY_KIB = 260 << 10;

  private static final Pattern OTHER_NAME =
      Pattern.compile("(?i)\\.(zip|zstd?|7z|rar|lz4|lzma|br|t[gx]z|tar(\\.(gz|xz|bz2))?)$");

  private final String codec;
  private final Pattern signature;
  private final Pattern ending;

  Compression(String codec, String signature, String ending) {
    this.codec = codec;
    this.signature = Pattern.compile(signature);
    this.ending = Pattern.compile("(?i)\\.(" + ending + ")$");
  }

  /** By the first bytes, one character each. */
  static Optional<Compression> ofContent(String start) {
    return Stream.of(values()).filter(c -> c.signature.matcher(start).lookingAt()).findFirst();
  }

  /** Refuses a name that promises an archive of another kind. */
  public static Optional<Compression> ofName(Path file) {
    if (OTHER_NAME.matcher(file.toString()).find()) {
      throw new InvalidInputException(
          file + ": Stemma writes no such archive. End the name in .conllu.gz, .xz or .bz2.");
    }
    return Stream.of(values()).filter(c -> c.ending.matcher(file.toString()).find()).findFirst();
  }

  InputStream reading(InputStream in) throws IOException {
    return new CompressorStreamFactory(true, MEMORY_KIB).createCompressorInputStream(codec, in);
  }

  public OutputStream writing(OutputStream out) throws IOException {
    return new CompressorStreamFactory()
        .createCompressorOutputStream(codec, new BufferedOutputStream(out));
  }
}
