package dev.stemma.train.internal.loop;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A hash of what examples hold, which is the same in every JVM. Their {@code hashCode} is not: that
 * of an array, an enum or a plain class follows from its identity.
 */
public final class Fingerprint {
  private static final int DEEPEST = 8;

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
              .flatMap(each -> Stream.of(each.getDeclaredFields()))
              .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
              .filter(field -> !field.isSynthetic() && field.trySetAccessible())
              .sorted(Comparator.comparing(Field::getName))
              .toList();
        }
      };

  private Fingerprint() {}

  /** Adds a value to the hash of those before it. */
  public static long add(long hash, Object value) {
    return mix(hash, of(value, DEEPEST, false));
  }

  /** Inside a plain object no other is entered, since it may be a tokenizer or a whole model. */
  private static long of(@Nullable Object value, int depth, boolean inPlain) {
    if (value == null || depth == 0) {
      return 0;
    }
    Function<Stream<?>, LongStream> each = all -> all.mapToLong(it -> of(it, depth - 1, inPlain));
    return switch (value) {
      case CharSequence text -> inOrder(text.chars().asLongStream());
      case Enum<?> constant -> constant.name().hashCode();
      case int[] numbers -> inOrder(IntStream.of(numbers).asLongStream());
      case Set<?> set -> each.apply(set.stream()).map(hash -> mix(1, hash)).sum();
      case Collection<?> items -> inOrder(each.apply(items.stream()));
      case Map<?, ?> map -> of(map.entrySet(), depth, inPlain);
      case Map.Entry<?, ?> pair -> inOrder(each.apply(Stream.of(pair.getKey(), pair.getValue())));
      case Optional<?> maybe -> inOrder(each.apply(maybe.stream()));
      case Object array when array.getClass().isArray() ->
          inOrder(
              each.apply(
                  IntStream.range(0, Array.getLength(array)).mapToObj(i -> Array.get(array, i))));
      case Comparable<?> _ when value.getClass().getClassLoader() == null ->
          of(value.toString(), depth, inPlain); // The JDK's numbers, paths, dates and so on.
      case Record _ -> fields(value, depth, inPlain);
      default -> inPlain ? 0 : fields(value, depth, true);
    };
  }

  private static long fields(Object value, int depth, boolean inPlain) {
    long hash = 1;
    for (Field field : FIELDS.get(value.getClass())) {
      try {
        hash = mix(hash, of(field.get(value), depth - 1, inPlain));
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(field + " was accessible", e);
      }
    }
    return hash;
  }

  private static long inOrder(LongStream hashes) {
    return hashes.reduce(1, Fingerprint::mix);
  }

  private static long mix(long hash, long next) {
    return Long.rotateLeft((hash + next) * 0x9E3779B97F4A7C15L, 29);
  }
}
