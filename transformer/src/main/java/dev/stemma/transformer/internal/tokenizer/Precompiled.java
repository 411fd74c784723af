package dev.stemma.transformer.internal.tokenizer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * SentencePiece's precompiled normalisation: a double-array trie (the darts-clone layout) from
 * UTF-8 strings to their replacements.
 *
 * <p>It is applied as Hugging Face's library applies it, which is not quite as SentencePiece does:
 * a short grapheme is replaced whole by the rule for its shortest prefix, and any other grapheme
 * character by character.
 */
final class Precompiled implements Normalizer {
  private static final Pattern GRAPHEME = Pattern.compile("\\X");
  private static final int SHORT_GRAPHEME_BYTES = 5;

  private final int[] units;
  private final byte[] replacements; // Each ends with a zero byte.

  /** Reads the trie's size in bytes, the trie, and the replacements. */
  Precompiled(byte[] charsMap) {
    ByteBuffer buffer = ByteBuffer.wrap(charsMap).order(ByteOrder.LITTLE_ENDIAN);
    int trieBytes = charsMap.length < Integer.BYTES ? 0 : buffer.getInt();
    if (trieBytes <= 0 || trieBytes % Integer.BYTES != 0 || trieBytes > buffer.remaining()) {
      throw FileFault.damaged("the precompiled_charsmap is cut short or is not one");
    }
    units = new int[trieBytes / Integer.BYTES];
    buffer.asIntBuffer().get(units);
    replacements = Arrays.copyOfRange(charsMap, Integer.BYTES + trieBytes, charsMap.length);
    int length = 0;
    for (byte b : replacements) {
      length = b == 0 ? 0 : length + 1;
      if (length > MAX_REPLACEMENT) {
        throw FileFault.tooLarge(
            "a replacement in the precompiled_charsmap", MAX_REPLACEMENT, "bytes");
      }
    }
  }

  static Precompiled ofBase64(String charsMap) {
    try {
      return new Precompiled(Base64.getDecoder().decode(charsMap));
    } catch (IllegalArgumentException e) {
      throw FileFault.damaged("precompiled_charsmap is not Base64");
    }
  }

  @Override
  public AlignedText normalize(AlignedText text) {
    var result = new AlignedText.Builder(text.length());
    Matcher graphemes = GRAPHEME.matcher(text.string());
    while (graphemes.find()) {
      int from = graphemes.start();
      int to = graphemes.end();
      if (text.next(from) < to && replace(text, from, to, result)) {
        continue;
      }
      for (int i = from; i < to; i = text.next(i)) {
        if (!replace(text, i, text.next(i), result)) {
          result.add(text.codePointAt(i), text, i);
        }
      }
    }
    return result.build();
  }

  /** Adds the replacement of a span if it has one, aligned with it character by character. */
  private boolean replace(AlignedText text, int from, int to, AlignedText.Builder result) {
    byte[] key = text.string().substring(from, to).getBytes(UTF_8);
    String replacement = key.length <= SHORT_GRAPHEME_BYTES ? forShortestPrefix(key) : null;
    if (replacement == null) {
      return false;
    }
    int origin = from;
    for (int c : replacement.codePoints().toArray()) {
      result.add(c, text, origin);
      origin = text.next(origin) < to ? text.next(origin) : origin;
    }
    return true;
  }

  private @Nullable String forShortestPrefix(byte[] key) {
    int node = childOffset(unit(0));
    for (byte b : key) {
      int label = Byte.toUnsignedInt(b);
      node ^= label;
      int unit = unit(node);
      if (label == 0 || (unit & 0x800000FF) != label) {
        return null;
      }
      node ^= childOffset(unit);
      boolean hasValue = (unit & 0x100) != 0;
      if (hasValue) {
        return replacementAt(unit(node) & Integer.MAX_VALUE);
      }
    }
    return null;
  }

  private static int childOffset(int unit) {
    return (unit >>> 10) << ((unit & 0x200) >>> 6);
  }

  /** What lies beyond the array is an empty unit. */
  private int unit(int index) {
    return index < units.length ? units[index] : 0;
  }

  private String replacementAt(int start) {
    if (start >= replacements.length) {
      throw FileFault.damaged("the precompiled_charsmap points beyond its end");
    }
    int end = start;
    while (end < replacements.length && replacements[end] != 0) {
      end++;
    }
    return new String(replacements, start, end - start, UTF_8);
  }
}
