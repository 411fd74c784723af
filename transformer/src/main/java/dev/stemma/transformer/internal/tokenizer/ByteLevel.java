package dev.stemma.transformer.internal.tokenizer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * GPT-2's and RoBERTa's words: a word keeps the space before it, and is spelled with one printable
 * character for each of its UTF-8 bytes (Radford et al., 2019).
 */
record ByteLevel(boolean addPrefixSpace, boolean splits) implements PreTokenizer {
  private static final Pattern WORD =
      Pattern.compile(
          "'(?:s|t|re|ve|m|ll|d)| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+",
          Pattern.UNICODE_CHARACTER_CLASS);
  private static final char[] SPELLING = spelling();

  /** How a space is spelled. */
  static final char SPACE = SPELLING[' '];

  /** Bytes that Latin-1 can print stand for themselves; the others take the letters from U+0100. */
  private static char[] spelling() {
    char[] spelling = new char[256];
    char spare = 0x100;
    for (char b = 0; b < spelling.length; b++) {
      boolean printable = (b > ' ' && b < 0x7F) || (b > 0xA0 && b != 0xAD);
      spelling[b] = printable ? b : spare++;
    }
    return spelling;
  }

  @Override
  public void split(AlignedText text, Consumer<AlignedText> words) {
    AlignedText spaced = addPrefixSpace ? text.startingWith(' ') : text;
    if (!splits) {
      words.accept(spell(spaced, 0, spaced.length()));
      return;
    }
    for (Matcher word = WORD.matcher(spaced.string()); word.find(); ) {
      words.accept(spell(spaced, word.start(), word.end()));
    }
  }

  /** An added token that is no spelling of bytes stands for itself. */
  static String decode(List<String> pieces) {
    var bytes = new ByteArrayOutputStream();
    for (String piece : pieces) {
      int[] spelled = piece.chars().map(String.valueOf(SPELLING)::indexOf).toArray();
      if (IntStream.of(spelled).allMatch(b -> b >= 0)) {
        IntStream.of(spelled).forEach(bytes::write);
      } else {
        bytes.writeBytes(piece.getBytes(UTF_8));
      }
    }
    return bytes.toString(UTF_8);
  }

  private static AlignedText spell(AlignedText text, int from, int to) {
    var result = new AlignedText.Builder(to - from);
    for (int i = from; i < to; i = text.next(i)) {
      for (byte b : Character.toString(text.codePointAt(i)).getBytes(UTF_8)) {
        result.add(SPELLING[Byte.toUnsignedInt(b)], text, i);
      }
    }
    return result.build();
  }
}
