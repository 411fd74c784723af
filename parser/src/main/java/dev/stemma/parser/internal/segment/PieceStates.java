package dev.stemma.parser.internal.segment;

import dev.stemma.autograd.Rows;
import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.parser.internal.model.ParserModel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Encoder;
import dev.stemma.transformer.Tokenizer;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * What a parser's encoder makes of raw text. It is only read, so it stays the parser's.
 *
 * @param layers how far up the text goes
 */
public record PieceStates(Encoder encoder, int layers) {
  /** Whether a unit starts its piece, and whether it ends it. */
  static final int FLAGS = 2;

  /** [units, width + FLAGS]: the projected state of each unit's piece, and its place in that. */
  Var ofUnits(Step step, List<Passage> passages, UnaryOperator<Var> projection) {
    List<int[]> sequences = new ArrayList<>();
    IntArrayList pieceOfUnit = new IntArrayList();
    FloatArrayList flags = new FloatArrayList();
    int first = 0;
    for (Passage passage : passages) {
      List<Tokenizer.Piece> pieces = encoder.tokenizer().encodeWithOffsets(passage.seen());
      pieces = pieces.subList(0, Math.min(pieces.size(), encoder.maxPieces()));
      sequences.add(pieces.stream().mapToInt(Tokenizer.Piece::id).toArray());
      for (int unit = 0, piece = 0; unit < passage.units(); unit++) {
        int end = passage.seenEnd(unit);
        int previous = piece;
        while (piece + 1 < pieces.size() && pieces.get(piece).end() < end) {
          piece++;
        }
        pieceOfUnit.add(first + piece);
        flags.add(piece > previous ? 1 : 0);
        flags.add(pieces.get(piece).end() == end ? 1 : 0);
      }
      first += pieces.size();
    }
    Device device = step.scope().device();
    Tensor states;
    try (Step frozen = Step.inference(device).withArithmetic(ParserModel.arithmeticOn(device))) {
      Tensor all = encoder.begin(frozen, sequences.toArray(int[][]::new)).advanceTo(layers);
      states = Rows.gather(step, all, IntStream.range(0, first).toArray());
    }
    return Var.cat(
        1,
        projection.apply(Var.of(step, states)).rows(pieceOfUnit.toIntArray()),
        Var.of(step, flags.toFloatArray(), pieceOfUnit.size(), FLAGS));
  }
}
