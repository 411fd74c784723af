package dev.stemma.transformer.internal.model;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.nn.Initializer;
import dev.stemma.nn.LayerNorm;
import dev.stemma.nn.Linear;
import dev.stemma.nn.Names;
import dev.stemma.tensor.Offsets;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.TaskHead;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The layers that transformers puts on each kind of encoder, from hidden states to logits. */
public final class Head {
  /** What gets a label. */
  public enum Kind {
    SEQUENCE("ForSequenceClassification"),
    TOKEN("ForTokenClassification");

    /** What the name of its class in transformers ends with. */
    public final String suffix;

    Kind(String suffix) {
      this.suffix = suffix;
    }
  }

  private final Config config;
  private final Names names;
  private final int width;
  private final Initializer initializer;
  private final List<BiFunction<Step, Tensor, Tensor>> layers = new ArrayList<>();
  private final @Nullable Pooling pooling;

  /** The name of the last layer, which has a row for each label. */
  public final String output;

  /** The name of the whole model's class in transformers. */
  public final String className;

  public Head(Kind kind, Backbone backbone, Names names, int labels) {
    this.names = names;
    config = backbone.config;
    width = backbone.width();
    initializer = Initializer.normal(config.positive("initializer_range", 0.02));
    className = backbone.architecture.className() + kind.suffix;
    if (!(backbone.architecture instanceof BuiltIn architecture)) {
      TaskHead own = names.add(backbone.network.head(TaskHead.Kind.valueOf(kind.name()), labels));
      boolean first = backbone.network.classificationPosition(2) == 0;
      pooling = kind != Kind.SEQUENCE ? null : first ? Pooling.CLS : Pooling.LAST;
      output = own.output();
      layers.add((step, x) -> own.forward(Var.of(step, x)).tensor());
      return;
    }
    pooling = kind == Kind.SEQUENCE ? pooling(architecture) : null;
    output = kind == Kind.SEQUENCE ? addSequenceLayers(architecture) : addTokenLayers(architecture);
    layers.add(new Linear(names.under(output), width, labels, initializer)::apply);
  }

  /** From [all pieces, width] to [sequences, labels], or for tokens to [all pieces, labels]. */
  public Tensor apply(Step step, Tensor states, Offsets sequences) {
    Tensor x = states;
    Offsets rows = sequences;
    if (pooling != null) {
      x = pooling.apply(step, states, sequences);
      rows = Offsets.of(step.scope(), IntStream.range(0, sequences.count()).map(_ -> 1).toArray());
    }
    Step bySequence = step.over(rows);
    for (BiFunction<Step, Tensor, Tensor> layer : layers) {
      x = layer.apply(bySequence, x);
    }
    return x;
  }

  private Pooling pooling(BuiltIn architecture) {
    Map<String, Pooling> known =
        Map.of(
            "cls", Pooling.CLS, "first", Pooling.CLS, "last", Pooling.LAST, "mean", Pooling.MEAN);
    return switch (architecture) {
      case MODERNBERT -> config.choice("classifier_pooling", "cls", known);
      case XLNET -> config.choice("summary_type", "last", known);
      default -> Pooling.CLS;
    };
  }

  /** Adds all layers but the last, and gives that one's name. */
  private String addSequenceLayers(BuiltIn architecture) {
    return switch (architecture) {
      case BERT -> {
        addDense("pooler.dense", Activation.TANH);
        addDropout(classifierDropout());
        yield "classifier";
      }
      case DISTILBERT -> {
        addDense("pre_classifier", Activation.RELU);
        addDropout(config.dropout("seq_classif_dropout", 0.2f));
        yield "classifier";
      }
      case ELECTRA, MPNET, ROBERTA, XLM_ROBERTA -> {
        addDropout(classifierDropout());
        addDense(
            "classifier.dense",
            architecture == BuiltIn.ELECTRA ? Activation.GELU : Activation.TANH);
        addDropout(classifierDropout());
        yield "classifier.out_proj";
      }
      case MODERNBERT -> addTokenLayers(architecture);
      case XLNET -> {
        config.require("summary_use_proj", true);
        config.require("summary_proj_to_labels", false);
        config.require("summary_activation", "tanh");
        addDense("sequence_summary.summary", Activation.TANH);
        addDropout(config.dropout("summary_last_dropout"));
        yield "logits_proj";
      }
    };
  }

  private String addTokenLayers(BuiltIn architecture) {
    switch (architecture) {
      case BERT, ELECTRA, MPNET, ROBERTA, XLM_ROBERTA -> addDropout(classifierDropout());
      case DISTILBERT -> addDropout(config.dropout("dropout"));
      case MODERNBERT -> {
        Activation activation = config.activation("classifier_activation");
        Linear dense =
            config.flag("classifier_bias", false)
                ? new Linear(names.under("head.dense"), width, width, initializer)
                : Linear.withoutBias(names.under("head.dense"), width, width, initializer);
        float epsilon = config.fraction("norm_eps", 1e-5f);
        layers.add((step, x) -> dense.apply(step, x, activation));
        layers.add(LayerNorm.withoutBias(names.under("head.norm"), width, epsilon)::apply);
        addDropout(config.dropout("classifier_dropout", 0));
      }
      case XLNET -> {}
    }
    return "classifier";
  }

  private float classifierDropout() {
    return config.dropout("classifier_dropout", config.dropout("hidden_dropout_prob"));
  }

  private void addDense(String name, Activation activation) {
    Linear dense = new Linear(names.under(name), width, width, initializer);
    layers.add((step, x) -> dense.apply(step, x, activation));
  }

  private void addDropout(float rate) {
    layers.add((step, x) -> Elementwise.dropout(step, x, rate));
  }
}
