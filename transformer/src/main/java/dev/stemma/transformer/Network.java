package dev.stemma.transformer;

import dev.stemma.autograd.Var;
import dev.stemma.nn.Layer;
import dev.stemma.nn.Parameter;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import java.util.List;
import java.util.Map;

/**
 * An {@link Architecture}'s layers, from ids to hidden states. Their names are the checkpoint's,
 * without the {@linkplain Architecture#prefix prefix}. Threads share a network, so it keeps nothing
 * of a batch in its fields.
 */
public abstract class Network extends Layer {
  /**
   * The sizes that every encoder has.
   *
   * @param vocabulary the rows of the word embeddings
   * @param width of a piece's hidden state
   * @param maxPieces the longest sequence, special pieces included
   */
  public record Dimensions(int vocabulary, int width, int layers, int maxPieces) {}

  /** One layer, bound to a batch. */
  @FunctionalInterface
  public interface Block {
    /** From [all pieces, width] to the same shape. */
    Var forward(Var states);

    /**
     * One head's attention given the layer's input, with no dropout: [all pieces, the longest
     * length]. Only {@link EncoderPass} and the parser's attentive decoder ask for it.
     */
    default Var attentionWeights(Var states, int head) {
      throw new InvalidInputException(
          "This encoder's layers give no attention weights. Choose another `decoder`.");
    }
  }

  /** A network with no layers yet. */
  protected Network() {}

  /** Its sizes. */
  public abstract Dimensions dimensions();

  /** The table with a row for each id, which a masked language model's last layer shares. */
  public abstract Parameter wordEmbeddings();

  /** The first layer's input, [all pieces, width]. */
  public abstract Var embed(EncoderInput input);

  /** One block for each layer, lowest first. What they share, such as a bias, is computed here. */
  public abstract List<Block> blocks(EncoderInput input);

  /** Where a sequence of this many pieces has the piece that stands for the whole: first. */
  public int classificationPosition(int length) {
    return 0;
  }

  /**
   * The layers that transformers puts on this encoder for a task. Embedders and parsers need none.
   *
   * @param outputs the number of logits
   * @throws InvalidInputException unless an architecture overrides this for the task
   */
  public TaskHead head(TaskHead.Kind kind, int outputs) {
    throw new InvalidInputException(
        "This encoder has no head of the kind %s. Choose another, or override head in %s."
            .formatted(kind, getClass().getName()));
  }

  /** Whether a checkpoint may hold a weight of this name that nothing uses, such as a buffer. */
  public boolean ignores(String name) {
    return false;
  }

  /** A view of a checkpoint with the names and shapes of the parameters, where those differ. */
  public NamedTensors fromCheckpoint(NamedTensors published) {
    return published;
  }

  /** The reverse of {@link #fromCheckpoint}, for saving. Any copies belong to the scope. */
  public Map<String, Tensor> toCheckpoint(Scope scope, Map<String, Tensor> values) {
    return values;
  }
}
