package dev.stemma.parser.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.parser.FullModels;
import dev.stemma.parser.Sentence;
import dev.stemma.parser.Task;
import dev.stemma.parser.TinyModels;
import dev.stemma.parser.internal.Annotator;
import dev.stemma.parser.internal.Annotators;
import dev.stemma.parser.internal.ParsingPipeline;
import dev.stemma.parser.internal.graph.Graph;
import dev.stemma.parser.internal.language.LanguageChoice;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Counts the work on input that is within the limits, but far from any sentence. */
class BoundedWorkTest {
  private final Device device =
      Device.open(DeviceOptions.defaults().withName("cpu").withThreads(2));
  private final ParserModel model =
      FullModels.model(device, Decoder.BIAFFINE, Pooling.MEAN, EnumSet.allOf(Task.class));

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void aGraphThatWantsEveryPairGetsOneEdgeAWordBesidesItsTree() {
    model.heads().valuesByName().get("graph.bias").set(1e4f);
    Sentence dots = Sentence.of(Collections.nCopies(1_100, "."));
    Sentence parsed = ParsingPipeline.parseAll(model, Decoding.DEFAULT, List.of(dots)).getFirst();
    assertThat(Graph.of(parsed).edges())
        .filteredOn(edge -> edge.dependent() <= 1_100)
        .hasSizeBetween(2_100, 2_200);
  }

  @Test
  void sentencesWithHugeCommentsDoNotPileUp() {
    Sentence heavy = TinyModels.sentence("a").withComment("note", "x".repeat(3 << 20));
    AtomicInteger held = new AtomicInteger();
    try (var pipeline =
        new ParsingPipeline(
            new Annotators(new Annotator(null, model, null)),
            LanguageChoice.by(null),
            Decoding.DEFAULT,
            _ -> held.decrementAndGet())) {
      for (int i = 0; i < 5; i++) {
        held.incrementAndGet();
        pipeline.add(heavy);
        assertThat(held).hasValueLessThanOrEqualTo(1);
      }
    }
  }
}
