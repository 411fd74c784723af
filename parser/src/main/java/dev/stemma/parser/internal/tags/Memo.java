package dev.stemma.parser.internal.tags;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Recent answers in bounded memory, since most words of a text have been there before. Threads may
 * share it, and a hit takes no lock.
 */
public final class Memo<T> {
  private static final int MOST_KEYS = 20_000;

  private final Map<String, T> answers = new ConcurrentHashMap<>();
  private final int longestKey;

  public Memo(int longestKey) {
    this.longestKey = longestKey;
  }

  public T get(String key, Function<String, T> find) {
    T answer = answers.get(key);
    if (answer == null) {
      answer = find.apply(key);
      if (answers.size() > MOST_KEYS) {
        answers.clear();
      }
      if (key.length() <= longestKey) {
        answers.put(key, answer);
      }
    }
    return answer;
  }
}
