package dev.stemma.examples;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Attention;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Embedding;
import dev.stemma.nn.Layer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.Device;
import dev.stemma.transformer.Architecture;
import dev.stemma.transformer.EncoderInput;
import dev.stemma.transformer.ModelConfig;
import dev.stemma.transformer.Network;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.task.MaskedLanguageModel;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Adds ALBERT (Lan et al., 2020): BERT with narrow embeddings, and one layer that is repeated. */
public final class Albert implements Architecture {
  /** Takes a checkpoint, such as albert/albert-base-v2, and a text with a [MASK]. */
  public static void main(String[] args) {
    Architecture.register(new Albert());
    try (Device device = Device.open();
        var model = MaskedLanguageModel.load(device, args[0])) {
      model.fill(args[1]).forEach(System.out::println);
    }
  }

  @Override
  public String modelType() {
    return "albert";
  }

  @Override
  public String className() {
    return "Albert";
  }

  @Override
  public Network build(ModelConfig config) {
    config.require("num_hidden_groups", 1);
    config.require("inner_group_num", 1);
    config.require("position_embedding_type", "absolute");
    return new Model(config, Settings.of(config));
  }

  private record Settings(int narrow, int width, float epsilon, float dropout, Activation act) {
    static Settings of(ModelConfig config) {
      return new Settings(
          config.size("embedding_size", 128),
          config.size("hidden_size", 4096),
          config.fraction("layer_norm_eps", 1e-12f),
          config.dropout("hidden_dropout_prob", 0),
          config.activation("hidden_act", "gelu_new"));
    }
  }

  private static final class Model extends Network {
    private final ModelConfig config;
    private final Settings s;
    private final Dimensions dimensions;
    private final Embedding words;
    private final Embedding positions;
    private final Embedding segments;
    private final LayerNorm norm;
    private final Linear widen;
    private final SharedLayer layer;

    Model(ModelConfig config, Settings s) {
      this.config = config;
      this.s = s;
      dimensions =
          new Dimensions(
              config.size("vocab_size", 30000),
              s.width,
              config.layers("num_hidden_layers", 12),
              config.size("max_position_embeddings", 512));
      words = table("word_embeddings", dimensions.vocabulary());
      positions = table("position_embeddings", dimensions.maxPieces());
      segments = table("token_type_embeddings", config.size("type_vocab_size", 2));
      norm = add("embeddings.LayerNorm", new LayerNorm(s.narrow, s.epsilon));
      widen = add("encoder.embedding_hidden_mapping_in", linear(config, s.narrow, s.width));
      layer = add("encoder.albert_layer_groups.0.albert_layers.0", new SharedLayer(config, s));
    }

    private Embedding table(String name, int rows) {
      return add("embeddings." + name, new Embedding(rows, s.narrow, config.initializer()));
    }

    @Override
    public Dimensions dimensions() {
      return dimensions;
    }

    @Override
    public Parameter wordEmbeddings() {
      return words.weight();
    }

    @Override
    public Var embed(EncoderInput input) {
      Step step = input.step();
      Var sum =
          words
              .forward(step, input.ids())
              .add(positions.forward(step, input.sequences().positions()))
              .add(segments.forward(step, input.segments()));
      return widen.forward(norm.forward(sum).dropout(s.dropout));
    }

    @Override
    public List<Block> blocks(EncoderInput input) {
      return Collections.nCopies(dimensions.layers(), x -> layer.forward(x, input));
    }

    @Override
    public TaskHead head(TaskHead.Kind kind, int outputs) {
      return new Head(config, s, kind, outputs, words.weight());
    }
  }

  private static final class SharedLayer extends Layer {
    private final Settings s;
    private final int heads;
    private final float attentionDropout;
    private final Linear queryKeyValue;
    private final Linear attentionOutput;
    private final LayerNorm attentionNorm;
    private final Linear expand;
    private final Linear contract;
    private final LayerNorm outputNorm;

    SharedLayer(ModelConfig config, Settings s) {
      this.s = s;
      heads = config.heads("num_attention_heads", 64, s.width);
      attentionDropout = config.dropout("attention_probs_dropout_prob", 0);
      int inner = config.size("intermediate_size", 16384);
      Linear each = linear(config, s.width, s.width);
      queryKeyValue = addStacked(each, "attention.query", "attention.key", "attention.value");
      attentionOutput = add("attention.dense", linear(config, s.width, s.width));
      attentionNorm = add("attention.LayerNorm", new LayerNorm(s.width, s.epsilon));
      expand = add("ffn", linear(config, s.width, inner));
      contract = add("ffn_output", linear(config, inner, s.width));
      outputNorm = add("full_layer_layer_norm", new LayerNorm(s.width, s.epsilon));
    }

    Var forward(Var x, EncoderInput input) {
      Attention attention = Attention.over(input.sequences(), heads).withDropout(attentionDropout);
      Var attended = attentionOutput.forward(attention.attend(queryKeyValue.forward(x)));
      Var mixed = attentionNorm.forward(attended.dropout(s.dropout).add(x));
      return outputNorm.forward(contract.forward(expand.forward(mixed).activate(s.act)).add(mixed));
    }
  }

  /** Only classifiers, taggers, fillers of masks and answerers of questions need this. */
  private static final class Head extends TaskHead {
    private final UnaryOperator<Var> layers;

    Head(ModelConfig config, Settings s, Kind kind, int outputs, Parameter words) {
      float dropout = config.dropout("classifier_dropout_prob", 0.1f);
      layers =
          switch (kind) {
            case SEQUENCE -> {
              Linear pooler = add("pooler", linear(config, s.width, s.width));
              Linear classifier = add("classifier", linear(config, s.width, outputs));
              yield x -> classifier.forward(pooler.forward(x).tanh().dropout(dropout));
            }
            case TOKEN -> {
              Linear classifier = add("classifier", linear(config, s.width, outputs));
              yield x -> classifier.forward(x.dropout(dropout));
            }
            case MASKED_WORD -> {
              Linear narrow = add("predictions.dense", linear(config, s.width, s.narrow));
              LayerNorm norm = add("predictions.LayerNorm", new LayerNorm(s.narrow, s.epsilon));
              Linear decoder = add("predictions", Linear.tiedWithBias(words));
              yield x -> decoder.forward(norm.forward(narrow.forward(x).activate(s.act)));
            }
            case ANSWER -> add("qa_outputs", linear(config, s.width, outputs))::forward;
          };
    }

    @Override
    public Var forward(Var states) {
      return layers.apply(states);
    }
  }

  private static Linear linear(ModelConfig config, int inputs, int outputs) {
    return new Linear(inputs, outputs, config.initializer());
  }
}
