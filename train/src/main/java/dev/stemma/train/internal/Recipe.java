package dev.stemma.train.internal;

import dev.stemma.parser.TreeAlgorithm;
import dev.stemma.parser.internal.model.Decoder;
import dev.stemma.parser.internal.model.ModelSettings;
import dev.stemma.parser.internal.model.Pooling;
import dev.stemma.train.Phase;
import dev.stemma.train.internal.data.BatchSize;
import dev.stemma.train.internal.data.CorpusStats;

/** A named way to train. It decides whatever the user leaves open. */
public enum Recipe {
  /** Ours: the most accuracy for an hour of CPU, with rates and epochs that fit the sizes. */
  DEFAULT(Pooling.MEAN, TreeAlgorithm.MST, 5) {
    @Override
    double encoderRate(Sizes sizes) {
      return Math.min(headRate(), 2.5e-4 * StrictMath.pow(sizes.encoderScale(), -0.75));
    }

    @Override
    double headRate() {
      return 1e-3;
    }

    @Override
    BatchSize batchSize(Phase phase) {
      return BatchSize.ofWords(500);
    }

    @Override
    int epochs(Sizes sizes) {
      double onEwt = 6 * StrictMath.pow(Math.max(1, sizes.encoderScale()), -0.2);
      return Math.clamp(Math.round(onEwt / Math.sqrt(sizes.corpusScale())), 2, 40);
    }
  },

  /** Tian, Song and Xia's, but for the number of epochs, which their paper does not give. */
  TWO_STAGE(Pooling.FIRST, TreeAlgorithm.EISNER, 1) {
    @Override
    double encoderRate(Sizes sizes) {
      return 1e-5;
    }

    @Override
    double headRate() {
      return 1e-5;
    }

    @Override
    BatchSize batchSize(Phase phase) {
      return BatchSize.ofSentences(phase == Phase.PRETRAIN ? 32 : 16);
    }

    @Override
    int epochs(Sizes sizes) {
      return Math.clamp(Math.round(20 / Math.sqrt(sizes.corpusScale())), 2, 100);
    }
  },

  /** Attardi, Sartiano and Simi's. They give only the epochs of their multilingual model, 29. */
  DIAPARSER(Pooling.MIX, TreeAlgorithm.MST, 5) {
    @Override
    public Decoder decoder() {
      return Decoder.ATTENTIVE;
    }

    @Override
    double encoderRate(Sizes sizes) {
      return 5e-5;
    }

    @Override
    double headRate() {
      return 5e-5;
    }

    @Override
    BatchSize batchSize(Phase phase) {
      return BatchSize.ofWords(2_000);
    }

    @Override
    int epochs(Sizes sizes) {
      return Math.clamp(Math.round(29 / Math.sqrt(sizes.corpusScale())), 2, 200);
    }
  };

  private final Pooling pooling;
  private final TreeAlgorithm algorithm;
  private final double clipNorm;

  Recipe(Pooling pooling, TreeAlgorithm algorithm, double clipNorm) {
    this.pooling = pooling;
    this.algorithm = algorithm;
    this.clipNorm = clipNorm;
  }

  /** How large a job is, as multiples of MiniLM-L6's layers and of the English Web Treebank. */
  public record Sizes(double encoderScale, double corpusScale) {
    public static Sizes of(int layers, int hidden, long words) {
      return new Sizes((double) layers * hidden * hidden / (6 * 384 * 384), words / 204_000.0);
    }
  }

  /** For gold trees, unless the user chooses. */
  public Decoder decoder() {
    return Decoder.BIAFFINE;
  }

  abstract double encoderRate(Sizes sizes);

  abstract double headRate();

  abstract BatchSize batchSize(Phase phase);

  /** Of stage two. Stage one has one. */
  abstract int epochs(Sizes sizes);

  double clipNorm() {
    return clipNorm;
  }

  boolean hasLazyEmbeddings() {
    return this == DEFAULT;
  }

  ModelSettings model(
      Decoder decoder, int arcSize, int labelSize, float dropout, CorpusStats data) {
    return new ModelSettings(
        decoder,
        pooling,
        arcSize,
        labelSize,
        dropout,
        algorithm,
        data.labels(),
        data.tagsets(),
        data.graphLabels(),
        true,
        data.rules());
  }
}
