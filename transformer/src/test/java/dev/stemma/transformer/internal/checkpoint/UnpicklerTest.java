package dev.stemma.transformer.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.internal.storage.FormatException;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pickles that torch.save does not write today, spelt in opcodes, one character a byte. */
class UnpicklerTest {
  private static final String ORDERED_DICT = "ccollections\nOrderedDict\n";

  @Test
  void readsPython2sOrderedDictionaries() throws FormatException {
    // OrderedDict([["a", 7], ["b", 258]])
    Pickled result = read(ORDERED_DICT + "](](U\1aK\7e](U\1bM\2\1ee\u0085R.");
    Map<String, Pickled> entries = result.as(Pickled.Dictionary.class).entries();
    assertThat(entries.keySet()).containsExactly("a", "b");
    assertThat(entries.values())
        .containsExactly(
            new Pickled.Whole(BigInteger.valueOf(7)), new Pickled.Whole(BigInteger.valueOf(258)));
  }

  @Test
  void readsDeepAndCircularListsWithoutRecursion() throws FormatException {
    assertThat(read("]".repeat(100_000) + "a".repeat(99_999) + ".").asItems(1, 1).size()).isOne();
    Pickled circle = read("]q\0h\0a.");
    assertThat(circle.asItems(1, 1).getFirst()).isSameAs(circle);
  }

  @ParameterizedTest
  @ValueSource(chars = {'i', 'o', 'P', 0x81, 0x82, 0x83, 0x84, 0x92})
  void refusesEveryOpcodeThatBuildsAnObject(char opcode) {
    assertThatThrownBy(() -> read("(" + ORDERED_DICT + ")" + opcode + "."))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining("asks for more than tensors and dictionaries");
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of("asks for builtins.print", "cbuiltins\nprint\n)R."),
        Arguments.of("asks for builtins.print", "U\10builtinsU\5print\u0093)R."),
        Arguments.of("calls torch.FloatStorage", "ctorch\nFloatStorage\n)R."),
        Arguments.of("a Global where a Dictionary belongs", ORDERED_DICT + "}b."),
        Arguments.of("a string of 2147483647 bytes", "X\377\377\377\177."),
        Arguments.of("a number of 255 bytes", "\u008a\377."),
        Arguments.of("a damaged name", "c" + "a".repeat(5000)),
        Arguments.of("far too long", "(".repeat(500_000)),
        Arguments.of("far too long", ("U\377" + "a".repeat(255)).repeat(17_000)),
        Arguments.of("never stored", "h\1."),
        Arguments.of("never opened", "t."),
        Arguments.of("takes more from its stack", "N(\u0085."),
        Arguments.of("a key without a value", "}(U\1au."));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("refusals")
  void refuses(String cause, String pickle) {
    assertThatThrownBy(() -> read(pickle))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(cause);
  }

  private static Pickled read(String pickle) throws FormatException {
    MemorySegment bytes = MemorySegment.ofArray(pickle.getBytes(StandardCharsets.ISO_8859_1));
    return new Unpickler(new ByteCursor(bytes, 0)).read();
  }
}
