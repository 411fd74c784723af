package dev.stemma.transformer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.task.TextClassifier;
import dev.stemma.transformer.task.TextEmbedder;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The least that a user's architecture can be, found as a service. */
public class ArchitecturesTest {
  private static final EncoderOptions DEFAULTS = EncoderOptions.defaults();
  private static final int[][] IDS = {{3, 6, 4}};

  private final ClassLoader usual = Thread.currentThread().getContextClassLoader();
  @AutoClose private final Device device = TinyEncoder.device("reference");
  @AutoClose private URLClassLoader withService;
  @TempDir Path folder;
  private Path services;

  public static final class Stack implements Architecture {
    @Override
    public String modelType() {
      return "stack";
    }

    @Override
    public String className() {
      return "Stack";
    }

    @Override
    public Network build(ModelConfig config) {
      int depth = config.flag("fixed", false) ? 2 : config.layers("depth", 2);
      return new Network() {
        final Embedding words = add("words", new Embedding(29, 4));
        final List<Linear> layers = addList("body.h", depth, _ -> new Linear(4, 4));

        @Override
        public Dimensions dimensions() {
          return new Dimensions(29, 4, depth, 9);
        }

        @Override
        public Parameter wordEmbeddings() {
          return words.weight();
        }

        @Override
        public Var embed(EncoderInput input) {
          return words.forward(input.step(), input.ids());
        }

        @Override
        public List<Block> blocks(EncoderInput input) {
          return layers.stream().<Block>map(layer -> layer::forward).toList();
        }
      };
    }
  }

  @BeforeEach
  void provideAndSaveOne(@TempDir Path jar) throws IOException {
    services =
        Files.createDirectories(jar.resolve("META-INF/services"))
            .resolve(Architecture.class.getName());
    Files.writeString(services, Stack.class.getName());
    withService = new URLClassLoader(new URL[] {jar.toUri().toURL()}, usual);
    Thread.currentThread().setContextClassLoader(withService);

    new TinyEncoder("bert").copyTo(folder);
    Files.writeString(folder.resolve("config.json"), "{\"model_type\": \"stack\"}");
    try (Encoder encoder = Encoder.load(device, folder, DEFAULTS.withRandomWeights(1))) {
      encoder.save(folder);
    }
  }

  @AfterEach
  void withdraw() {
    Thread.currentThread().setContextClassLoader(usual);
  }

  @Test
  void itsLowestLayersLoadAlone() {
    try (Encoder whole = Encoder.load(device, folder, DEFAULTS);
        Encoder lower = Encoder.load(device, folder, DEFAULTS.withLayers(1));
        Step step = Step.inference(device)) {
      assertThat(lower.encode(step, IDS).toArray())
          .isEqualTo(whole.begin(step, IDS).advanceTo(1).toArray())
          .isNotEqualTo(whole.encode(step, IDS).toArray());
    }
  }

  @Test
  void whatItLeavesOutIsRefused() throws IOException {
    try (TextEmbedder embedder = TextEmbedder.load(device, folder.toString());
        Encoder encoder = Encoder.load(device, folder, DEFAULTS);
        Step step = Step.inference(device)) {
      assertThat(embedder.embed("a b")).hasSize(4);
      assertThatThrownBy(() -> encoder.begin(step, IDS).attentionWeights(0))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("no attention weights");
    }
    assertThatThrownBy(() -> TextClassifier.load(device, folder.toString()))
        .hasMessageContaining("no head of the kind SEQUENCE");
    Files.writeString(
        folder.resolve("config.json"), "{\"model_type\": \"stack\", \"fixed\": true}");
    assertThatThrownBy(() -> Encoder.load(device, folder, DEFAULTS.withLayers(1)))
        .hasMessageContaining("Stack always has 2 layers");
    Files.writeString(services, "no.Such");
    assertThatThrownBy(() -> Encoder.load(device, folder, DEFAULTS))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("no.Such", "META-INF/services");
    withdraw();
    assertThatThrownBy(() -> Encoder.load(device, folder, DEFAULTS))
        .hasMessageContainingAll("\"stack\"", "Architecture.register");
  }
}
