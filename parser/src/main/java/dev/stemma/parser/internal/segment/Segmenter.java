package dev.stemma.parser.internal.segment;

import dev.stemma.nn.Parameters;
import dev.stemma.parser.internal.language.Language;
import dev.stemma.parser.internal.language.LanguageIdentifier;
import dev.stemma.tensor.Device;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tokens, words and sentences of raw text. Threads may use it together.
 *
 * @param languages present if it has learnt several, and then it is told each passage's
 */
public record Segmenter(
    SegmenterSettings settings,
    BoundaryModel model,
    @Nullable LanguageIdentifier languages,
    @Nullable Rescorer rescorer,
    FittingExpansions fitting)
    implements AutoCloseable {

  /** The caller then loads or initialises the {@link #parameters}. */
  public Segmenter(Device device, SegmenterSettings settings) {
    this(
        settings,
        new BoundaryModel(device, settings.features(), settings.expansions().size(), null),
        null,
        null,
        new FittingExpansions(settings));
  }

  public Segmenter with(@Nullable LanguageIdentifier identifier) {
    return new Segmenter(settings, model, identifier, rescorer, fitting);
  }

  public Segmenter rescoredBy(@Nullable Rescorer second) {
    return new Segmenter(settings, model, languages, second, fitting);
  }

  public Device device() {
    return model.device();
  }

  /** Those of the small network. */
  public Parameters parameters() {
    return model.parameters();
  }

  public Passage passage(String text, Language language) {
    boolean folds = settings.conventions() != null;
    BitSet breaks =
        folds ? Hyphenation.breaks(text, word -> model.knows(Features.word(word))) : new BitSet();
    return new Passage(text, folds, languages == null ? "" : language.nearest(), breaks);
  }

  /** The tokens of each passage. None may be blank, and the last token of each ends a sentence. */
  public List<List<Token>> segment(List<Passage> passages) {
    List<UnitScores> scores = model.score(passages);
    List<Constraints> settled = passages.stream().map(this::constraints).toList();
    List<Cuts> cuts =
        IntStream.range(0, passages.size())
            .mapToObj(p -> new Cuts(passages.get(p), settled.get(p), scores.get(p), this))
            .toList();
    if (rescorer == null) {
      return cuts.stream().map(cut -> cut.tokens).toList();
    }
    rescorer.rescore(passages, cuts.stream().map(cut -> cut.doubts).toList(), scores);
    return IntStream.range(0, passages.size())
        .mapToObj(
            p ->
                cuts.get(p).doubts.isEmpty()
                    ? cuts.get(p).tokens
                    : new Cuts(passages.get(p), settled.get(p), scores.get(p), this).tokens)
        .toList();
  }

  @Override
  public void close() {
    model.close();
    if (rescorer != null) {
      rescorer.close();
    }
  }

  /** Letters that the network has never seen side by side stay together, if spaces part words. */
  private Constraints constraints(Passage passage) {
    Constraints settled = settings.constraints(passage);
    for (int unit = 0; unit < passage.units(); unit++) {
      if (passage.isInsideSpacedWord(unit) && !model.knows(Features.pair(passage, unit))) {
        settled.join(passage.seenEnd(unit));
      }
    }
    return settled;
  }
}
