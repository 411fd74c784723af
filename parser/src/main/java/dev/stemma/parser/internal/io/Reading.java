package dev.stemma.parser.internal.io;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * How an input is read.
 *
 * @param encoding with none, and no byte order mark, it is UTF-8
 * @param withOffsets whether the tokens of raw text get their place in it, in MISC
 */
public record Reading(InputFormat format, @Nullable Charset encoding, boolean withOffsets) {
  public Reading(InputFormat format, @Nullable Charset encoding) {
    this(format, encoding, false);
  }
}
