import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.NamedTensors;
import dev.stemma.tensor.Safetensors;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Copies a BERT with XLM-R's 250,000 pieces, and keeps those that some treebanks' languages need.
 * Arguments: the checkpoint's name, the new folder, and the treebanks.
 */
final class TrimVocabulary {
  private static final int KEPT = 68_000;
  private static final int SPECIAL = 4;
  private static final String SPACE = "▁";
  private static final String TABLE = "embeddings.word_embeddings.weight";
  private static final String COMMON = "\\p{IsCommon}\\p{IsInherited}";
  private static final Pattern OF_FEW_LANGUAGES =
      Pattern.compile(
          "[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}\\p{IsGreek}\\p{IsHebrew}%s]+"
              .formatted(COMMON));
  private static final Pattern OF_MANY_LANGUAGES =
      Pattern.compile("[\\p{IsLatin}\\p{IsCyrillic}\\p{IsArabic}%s]+".formatted(COMMON));
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A piece, the row of its vector in the old table, and how much text is expected to need it. */
  private record Piece(String text, double score, int row, double use) {}

  private TrimVocabulary() {}

  public static void main(String[] arguments) throws IOException {
    Checkpoint checkpoint = Checkpoint.open(arguments[0]);
    Tokenizer pieces = checkpoint.tokenizer();
    Path from = checkpoint.folder();
    Path to = Files.createDirectories(Path.of(arguments[1]));
    ObjectNode tokenizer = (ObjectNode) JSON.readTree(from.resolve("tokenizer.json").toFile());
    ArrayNode vocabulary = tokenizer.withArray("/model/vocab");
    List<Piece> kept =
        candidates(pieces, vocabulary, Stream.of(arguments).skip(2).toList())
            .sorted(Comparator.comparingDouble(Piece::use).reversed())
            .limit(KEPT)
            .sorted(Comparator.comparingInt(Piece::row))
            .toList();

    vocabulary.removeAll();
    kept.forEach(piece -> vocabulary.addArray().add(piece.text).add((float) piece.score));
    tokenizer.withArray("added_tokens").remove(SPECIAL); // <mask>
    tokenizer.putNull("truncation").putNull("padding");
    JSON.writeValue(to.resolve("tokenizer.json").toFile(), tokenizer);
    JSON.writeValue(
        to.resolve("tokenizer_config.json").toFile(),
        new TreeMap<>(Map.of("tokenizer_class", "PreTrainedTokenizerFast", "unk_token", "<unk>")));
    ObjectNode config = (ObjectNode) JSON.readTree(from.resolve("config.json").toFile());
    config.put("vocab_size", KEPT).remove("_name_or_path");
    JSON.writeValue(to.resolve("config.json").toFile(), config);
    copyWeights(checkpoint, to.resolve("model.safetensors"), kept);
  }

  /**
   * A parser reads each word after a space, and most ideographs and marks have no piece that starts
   * with one. Such a piece gets a twin that does, which spares a sixth of all pieces.
   */
  private static Stream<Piece> candidates(
      Tokenizer tokenizer, ArrayNode vocabulary, List<String> treebanks) throws IOException {
    int space = tokenizer.encodeWord(",")[0];
    int[] uses = new int[vocabulary.size()];
    int[] usesAfterSpace = new int[vocabulary.size()];
    for (String treebank : treebanks) {
      for (String line : Files.readAllLines(Path.of(treebank))) {
        if (line.matches("\\d+\t.*")) {
          int[] ids = tokenizer.encodeWord(line.split("\t", -1)[1]);
          IntStream.of(ids).forEach(id -> uses[id]++);
          if (ids.length > 1 && ids[0] == space) {
            usesAfterSpace[ids[1]]++;
          }
        }
      }
    }
    double total = IntStream.of(uses).sum();
    double spaceScore = vocabulary.get(space).get(1).asDouble();
    Stream.Builder<Piece> pieces = Stream.builder();
    for (int id = 0; id < uses.length - 1; id++) {
      String text = vocabulary.get(id).get(0).asText();
      double score = vocabulary.get(id).get(1).asDouble();
      pieces.add(new Piece(text, score, id, uses[id] / total + expectedUse(text, score)));
      if (id >= SPECIAL && usesAfterSpace[id] >= 3) {
        pieces.add(new Piece(SPACE + text, spaceScore + score + 0.01, id, 1));
      }
    }
    return pieces.build();
  }

  /** By XLM-R's own text, in which other languages share some scripts. No letter is left out. */
  private static double expectedUse(String text, double score) {
    double share =
        OF_FEW_LANGUAGES.matcher(text).matches()
            ? 3
            : OF_MANY_LANGUAGES.matcher(text).matches() ? 0.7 : 0;
    boolean letter = text.codePointCount(0, text.length()) == 1;
    return letter && share > 0 && score > -19 ? 1 : share * Math.exp(score);
  }

  private static void copyWeights(Checkpoint from, Path to, List<Piece> kept) {
    try (Device device = Device.open();
        Scope scope = device.scope();
        NamedTensors stored = from.weights()) {
      Map<String, Tensor> weights = new TreeMap<>();
      for (String name : stored.names()) {
        if (name.matches("(embeddings|encoder).*(weight|bias)")) {
          weights.put(name, scope.empty(stored.shape(name)));
          stored.read(name, weights.get(name));
        }
      }
      int width = weights.get(TABLE).columns();
      float[] old = weights.get(TABLE).toArray();
      float[] rows = new float[KEPT * width];
      for (int id = 0; id < KEPT; id++) {
        System.arraycopy(old, kept.get(id).row * width, rows, id * width, width);
      }
      weights.put(TABLE, scope.of(rows, KEPT, width));
      Safetensors.write(to, weights);
    }
  }
}
