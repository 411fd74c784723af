package dev.stemma.transformer.task;

import dev.stemma.autograd.Step;
import dev.stemma.autograd.Var;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.InvalidInputException;
import dev.stemma.tensor.Tensor;
import dev.stemma.transformer.EncoderOptions;
import dev.stemma.transformer.TaskHead;
import dev.stemma.transformer.Tokenizer.Pair;
import dev.stemma.transformer.internal.task.CheckpointHead;
import dev.stemma.transformer.internal.task.CheckpointHead.Fresh;
import dev.stemma.transformer.internal.task.SpanDecoder;
import dev.stemma.transformer.internal.task.SpanDecoder.Span;
import dev.stemma.transformer.internal.task.TaskInput;
import dev.stemma.transformer.internal.task.TaskLayers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The words of a context that answer a question, from transformers' {@code
 * AutoModelForQuestionAnswering}. A long context is read in windows that overlap.
 *
 * {@snippet :
 * String name = "distilbert/distilbert-base-cased-distilled-squad";
 * try (var answerer = QuestionAnswerer.load(device, name)) {
 *   String place = answerer.answer("Where did Ada live?", "Ada Lovelace lived in London.").text();
 * }
 * }
 */
public final class QuestionAnswerer extends TaskModel {
  /** The windows that models are trained with on SQuAD. */
  private static final int USUAL_WINDOW = 384;

  private static final int MOST_OVERLAP = 128;

  private final CheckpointHead head;
  private final int window;

  private QuestionAnswerer(
      Device device, String name, EncoderOptions options, @Nullable Fresh fresh) {
    super(device, name, options);
    head = new CheckpointHead(backbone, parameters, TaskHead.Kind.ANSWER, fresh);
    window = Math.min(inputs.limit(), options.maxPieces().orElse(USUAL_WINDOW));
    loadWeights(fresh != null);
  }

  /** Loads a model for inference. */
  public static QuestionAnswerer load(Device device, String nameOrFolder) {
    return load(device, nameOrFolder, EncoderOptions.defaults());
  }

  /** Loads a model for inference, with options such as a window's length. */
  public static QuestionAnswerer load(Device device, String nameOrFolder, EncoderOptions options) {
    return new QuestionAnswerer(device, nameOrFolder, options, null);
  }

  /** Loads an encoder for fine-tuning. If it has no head for this, the seed initialises one. */
  public static QuestionAnswerer forTraining(Device device, String nameOrFolder, long seed) {
    return forTraining(device, nameOrFolder, seed, EncoderOptions.defaults());
  }

  /** Loads an encoder for fine-tuning, with options such as a window's length. */
  public static QuestionAnswerer forTraining(
      Device device, String nameOrFolder, long seed, EncoderOptions options) {
    return new QuestionAnswerer(device, nameOrFolder, options, new Fresh(List.of(), seed));
  }

  /** The pieces of a window, with the question's and the special ones. */
  @Override
  public int maxPieces() {
    return window;
  }

  /**
   * The likeliest answer. For a context with no word it is empty, and has a probability of 0.
   *
   * @throws InvalidInputException if the question leaves a window too little room for the context
   */
  public Answer answer(String question, String context) {
    return answer(List.of(new TextPair(question, context))).getFirst();
  }

  /** The likeliest answer for each pair of a question and its context. */
  public List<Answer> answer(List<TextPair> questions) {
    return answers(questions, false);
  }

  /** The likeliest answer, unless the model finds none likelier, as SQuAD 2 teaches it to. */
  public Optional<Answer> answerIfAny(String question, String context) {
    return Optional.of(answers(List.of(new TextPair(question, context)), true).getFirst())
        .filter(answer -> !answer.text().isEmpty());
  }

  /**
   * The mean of the cross-entropies of the answer's first and last piece, summed over the windows.
   * A window that lacks any of the answer is taught that it has none.
   */
  public Tensor loss(Step step, List<AnsweredQuestion> examples) {
    List<List<Pair>> windows =
        examples.stream().map(e -> windows(e.question(), e.context())).toList();
    Var logits = forwardWindows(step, windows.stream().map(this::inputsOf).toList());
    List<Var> terms = new ArrayList<>();
    int first = 0;
    for (int e = 0; e < examples.size(); e++) {
      List<Pair> own = windows.get(e);
      for (int w = 0; w < own.size(); w++) {
        int length = own.get(w).pieces().size();
        int[] targets = targets(examples.get(e), own.get(w), w == 0, w == own.size() - 1);
        terms.add(logits.narrow(0, first, length).transpose(0, 1).crossEntropy(targets));
        first += length;
      }
    }
    return Var.stack(0, terms).sum().tensor();
  }

  /**
   * The share of the examples that get their very answer, from 0 to 1. The model may give none only
   * if some example has none.
   */
  public double exactMatch(List<AnsweredQuestion> examples) {
    List<Answer> found =
        answers(
            examples.stream().map(e -> new TextPair(e.question(), e.context())).toList(),
            examples.stream().anyMatch(e -> e.answer().isEmpty()));
    return IntStream.range(0, found.size())
        .map(i -> found.get(i).text().equals(examples.get(i).answer()) ? 1 : 0)
        .average()
        .orElse(0);
  }

  @Override
  TaskLayers top() {
    return head;
  }

  private List<Answer> answers(List<TextPair> questions, boolean mayLack) {
    return results(
        questions,
        TaskModel::chars,
        pair -> {
          List<Pair> windows = windows(pair.first(), pair.second());
          return new Job<>(
              inputsOf(windows), logits -> decode(pair.second(), windows, logits, mayLack));
        });
  }

  private Answer decode(String context, List<Pair> windows, List<float[]> logits, boolean mayLack) {
    SpanDecoder decoder = new SpanDecoder(context);
    for (int w = 0; w < windows.size(); w++) {
      decoder.add(windows.get(w), logits.get(w), noAnswerRow(windows.get(w)));
    }
    Span span =
        decoder
            .best()
            .filter(best -> !mayLack || best.score() >= decoder.noAnswer())
            .orElse(new Span(0, 0, 0));
    String text = context.substring(span.start(), span.end());
    // Several windows may each be sure of it.
    return new Answer(text, span.start(), span.end(), Math.min(1, span.score()));
  }

  private List<Pair> windows(String question, String context) {
    int overlap = Math.min(MOST_OVERLAP, window / 3);
    return backbone.tokenizer.encodeWindows(question, context, window, overlap);
  }

  private List<TaskInput> inputsOf(List<Pair> windows) {
    return windows.stream().map(pair -> inputs.of(pair.encoding())).toList();
  }

  private int noAnswerRow(Pair pair) {
    return backbone.network.classificationPosition(pair.pieces().size());
  }

  /** The rows of the answer's first and last piece, unless a cut runs through it. */
  private int[] targets(AnsweredQuestion example, Pair pair, boolean isFirst, boolean isLast) {
    var pieces = pair.pieces();
    int[] all = SpanDecoder.contextRows(pair);
    int[] rows =
        IntStream.of(all)
            .filter(r -> pieces.get(r).end() > example.start())
            .filter(r -> pieces.get(r).start() < example.end())
            .toArray();
    boolean holds =
        rows.length > 0
            && !example.answer().isEmpty()
            && (isFirst || pieces.get(all[0]).start() <= example.start())
            && (isLast || pieces.get(all[all.length - 1]).end() >= example.end());
    int none = noAnswerRow(pair);
    return holds ? new int[] {rows[0], rows[rows.length - 1]} : new int[] {none, none};
  }
}
