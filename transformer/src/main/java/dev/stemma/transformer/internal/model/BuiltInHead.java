package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.transformer.TaskHead;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The layers that transformers puts on each kind of encoder, from hidden states to logits. */
public final class BuiltInHead extends TaskHead {
  private final Config config;
  private final BuiltIn architecture;
  private final int width;
  private final List<UnaryOperator<Var>> layers = new ArrayList<>();
  private final String output;

  private BuiltInHead(Kind kind, Backbone backbone, BuiltIn architecture, int outputs) {
    this.architecture = architecture;
    config = backbone.config;
    width = backbone.width();
    output =
        switch (kind) {
          case SEQUENCE -> addLinear(addSequenceLayers(), outputs);
          case TOKEN -> addLinear(addTokenLayers(), outputs);
          case ANSWER -> addLinear(addAnswerLayers(), outputs);
          case MASKED_WORD -> addDecoder(backbone.network.wordEmbeddings());
        };
  }

  /** Of any encoder. One that is not Stemma's brings its own. */
  public static TaskHead of(Kind kind, Backbone backbone, int outputs) {
    return backbone.architecture instanceof BuiltIn builtIn
        ? new BuiltInHead(kind, backbone, builtIn, outputs)
        : backbone.network.head(kind, outputs);
  }

  /** How a classifier makes one row of a sequence's. */
  public static PoolingMode pooling(Backbone backbone) {
    Map<String, PoolingMode> known =
        Map.of(
            "cls",
            PoolingMode.CLS,
            "first",
            PoolingMode.CLS,
            "last",
            PoolingMode.LAST,
            "mean",
            PoolingMode.MEAN);
    return switch (backbone.architecture) {
      case BuiltIn.MODERNBERT -> backbone.config.choice("classifier_pooling", "cls", known);
      case BuiltIn.XLNET -> backbone.config.choice("summary_type", "last", known);
      default ->
          backbone.network.classificationPosition(2) == 0 ? PoolingMode.CLS : PoolingMode.LAST;
    };
  }

  /** What the name of the whole model's class in transformers ends with. */
  public static String classSuffix(Kind kind, Backbone backbone) {
    return switch (kind) {
      case SEQUENCE -> "ForSequenceClassification";
      case TOKEN -> "ForTokenClassification";
      case MASKED_WORD -> "ForMaskedLM";
      case ANSWER ->
          "ForQuestionAnswering" + (backbone.architecture == BuiltIn.XLNET ? "Simple" : "");
    };
  }

  @Override
  public String output() {
    return output;
  }

  @Override
  public Var forward(Var rows) {
    Var x = rows;
    for (UnaryOperator<Var> layer : layers) {
      x = layer.apply(x);
    }
    return x;
  }

  /** Adds all layers but the last, and gives that one's name. */
  private String addSequenceLayers() {
    return switch (architecture) {
      case BERT -> {
        addDense("pooler.dense", width, Activation.TANH);
        addDropout(classifierDropout());
        yield "classifier";
      }
      case DISTILBERT -> {
        addDense("pre_classifier", width, Activation.RELU);
        addDropout(config.dropout("seq_classif_dropout", 0.2f));
        yield "classifier";
      }
      case ELECTRA, MPNET, ROBERTA, XLM_ROBERTA -> {
        boolean electra = architecture == BuiltIn.ELECTRA;
        addDropout(classifierDropout());
        addDense("classifier.dense", width, electra ? Activation.GELU : Activation.TANH);
        addDropout(classifierDropout());
        yield "classifier.out_proj";
      }
      case MODERNBERT -> addTokenLayers();
      case XLNET -> {
        config.require("summary_use_proj", true);
        config.require("summary_proj_to_labels", false);
        config.require("summary_activation", "tanh");
        addDense("sequence_summary.summary", width, Activation.TANH);
        addDropout(config.dropout("summary_last_dropout", 0.1f));
        yield "logits_proj";
      }
    };
  }

  private String addTokenLayers() {
    switch (architecture) {
      case BERT, ELECTRA, MPNET, ROBERTA, XLM_ROBERTA -> addDropout(classifierDropout());
      case DISTILBERT -> addDropout(config.dropout("dropout", 0.1f));
      case MODERNBERT -> {
        addModernTransform();
        addDropout(config.dropout("classifier_dropout", 0));
      }
      case XLNET -> {}
    }
    return "classifier";
  }

  private String addAnswerLayers() {
    if (architecture == BuiltIn.DISTILBERT) {
      addDropout(config.dropout("qa_dropout", 0.1f));
    }
    return architecture == BuiltIn.MODERNBERT ? addTokenLayers() : "qa_outputs";
  }

  /** The last layer's weight is the table of word embeddings, and only its bias is stored. */
  private String addDecoder(Parameter table) {
    config.require("tie_word_embeddings", true);
    String name =
        switch (architecture) {
          case BERT -> {
            addDense("cls.predictions.transform.dense", width, config.activation("hidden_act"));
            addNorm("cls.predictions.transform.LayerNorm", width);
            yield "cls.predictions";
          }
          case DISTILBERT -> {
            addDense("vocab_transform", width, config.activation("activation"));
            addNorm("vocab_layer_norm", width);
            yield "vocab_projector";
          }
          case ELECTRA -> {
            int narrow = config.size("embedding_size", 128);
            addDense("generator_predictions.dense", narrow, Activation.GELU);
            addNorm("generator_predictions.LayerNorm", narrow);
            yield "generator_lm_head";
          }
          case MPNET, ROBERTA, XLM_ROBERTA -> {
            addDense("lm_head.dense", width, Activation.GELU);
            addNorm("lm_head.layer_norm", width);
            yield "lm_head";
          }
          case MODERNBERT -> {
            addModernTransform();
            yield "decoder";
          }
          case XLNET ->
              throw new InvalidInputException(
                  "XLNet does not predict masked words. Choose another encoder.");
        };
    boolean shifts = config.flag("decoder_bias", true);
    layers.add(add(name, shifts ? Linear.tiedWithBias(table) : Linear.tiedTo(table))::forward);
    return name;
  }

  private void addModernTransform() {
    Activation activation = config.activation("classifier_activation");
    Initializer initializer = config.initializer();
    Linear dense =
        config.flag("classifier_bias", false)
            ? new Linear(width, width, initializer)
            : Linear.withoutBias(width, width, initializer);
    layers.add(add("head.dense", dense)::forward);
    layers.add(x -> x.activate(activation));
    float epsilon = config.fraction("norm_eps", 1e-5f);
    layers.add(add("head.norm", LayerNorm.withoutBias(width, epsilon))::forward);
  }

  private float classifierDropout() {
    return config.dropout("classifier_dropout", config.dropout("hidden_dropout_prob", 0.1f));
  }

  private String addLinear(String name, int outputs) {
    layers.add(add(name, new Linear(width, outputs, config.initializer()))::forward);
    return name;
  }

  private void addDense(String name, int outputs, Activation activation) {
    addLinear(name, outputs);
    layers.add(x -> x.activate(activation));
  }

  private void addNorm(String name, int size) {
    layers.add(add(name, new LayerNorm(size, config.fraction("layer_norm_eps", 1e-12f)))::forward);
  }

  private void addDropout(float rate) {
    layers.add(x -> x.dropout(rate));
  }
}
