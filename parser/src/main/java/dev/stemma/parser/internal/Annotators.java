package dev.stemma.parser.internal;

import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.parser.internal.language.LanguageIdentifier;
import dev.stemma.parser.internal.segment.Segmenter;
import dev.stemma.parser.internal.segment.Segmenters;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The models of a parser: one for all text, or one for English and another for the rest. */
public final class Annotators implements AutoCloseable {
  private final Annotator first;
  private final @Nullable LanguageIdentifier identifier;
  private final @Nullable Supplier<Annotator> loadOthers;
  private final @Nullable Segmenters segmenters;
  private final AtomicBoolean hasWarned = new AtomicBoolean();
  private @Nullable Annotator others;

  public Annotators(Annotator only) {
    this(only, only.segmenter() == null ? null : only.segmenter().languages(), null);
  }

  /** The model of the other languages is loaded when the first text needs it. */
  public Annotators(
      Annotator english,
      @Nullable LanguageIdentifier identifier,
      @Nullable Supplier<Annotator> loadOthers) {
    this.first = english;
    this.identifier = identifier;
    this.loadOthers = loadOthers;
    Segmenter own = english.segmenter();
    this.segmenters =
        own == null
            ? null
            : new Segmenters(own, language -> Objects.requireNonNull(of(language).segmenter()));
  }

  public Annotator first() {
    return first;
  }

  public List<String> languages() {
    return identifier == null ? List.of() : identifier.codes();
  }

  public LanguageChoice identifying() {
    return LanguageChoice.by(identifier);
  }

  /** Null if the first model cannot split text. */
  public @Nullable Segmenters segmenters(LanguageChoice choice) {
    return segmenters == null ? null : segmenters.with(choice);
  }

  Annotator of(Language language) {
    if (!language.learnt() && !hasWarned.getAndSet(true)) {
      LoggerFactory.getLogger(Annotators.class)
          .warn(
              "Some text is in no language that the model has learnt. Its sentences are marked '# lang = {}', and their analyses are guesses. The model knows {}.",
              Language.UNDETERMINED,
              String.join(", ", languages()));
    }
    return loadOthers == null || language.equals(Language.ENGLISH) ? first : others(loadOthers);
  }

  private synchronized Annotator others(Supplier<Annotator> load) {
    if (others == null) {
      others = load.get();
    }
    return others;
  }

  @Override
  public synchronized void close() {
    first.close();
    if (others != null) {
      others.close();
    }
  }
}
