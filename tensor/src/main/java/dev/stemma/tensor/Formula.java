package dev.stemma.tensor;

import dev.stemma.tensor.spi.Instruction;
import dev.stemma.tensor.spi.Primitive;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function of elements, which every device runs as one pass of its own code. Its derivatives
 * follow from it.
 *
 * {@snippet :
 * static final Formula MISH = Formula.of("mish", x -> x.mul(x.exp().log1p().tanh()));
 * }
 *
 * <p>A device compiles each distinct formula once, and keeps the code. So make a number that varies
 * an input, and give it through {@link #with}. More than 1,000 distinct formulas of one name are
 * refused.
 */
public final class Formula {
  /** With a gradient and the result, these fill a kernel's arguments. */
  private static final int MOST_INPUTS = 5;

  /** Code is never freed, so a constant that changed at every step would fill the memory. */
  private static final int MOST_VARIANTS = 1_000;

  private static final Map<String, Set<Integer>> VARIANTS = new ConcurrentHashMap<>();

  private final Code code;
  private final float[] numbers;

  private Formula(Code code, float... numbers) {
    this.code = code;
    this.numbers = numbers;
  }

  /** A function of one element. Messages call it by the name. */
  public static Formula of(String name, UnaryOperator<Expression> f) {
    return of(name, 1, x -> f.apply(x.getFirst()));
  }

  /** A function of two elements. */
  public static Formula of(String name, BinaryOperator<Expression> f) {
    return of(name, 2, x -> f.apply(x.get(0), x.get(1)));
  }

  /** A function of one to five elements. */
  public static Formula of(String name, int inputs, Function<List<Expression>, Expression> f) {
    if (inputs < 1 || inputs > MOST_INPUTS) {
      throw new IllegalArgumentException(
          "A formula has 1 to " + MOST_INPUTS + " inputs, but " + name + " has " + inputs);
    }
    return new Formula(new Code(name, inputs, f));
  }

  /** This formula with these numbers for its last inputs. It needs no new code. */
  public Formula with(float... lastInputs) {
    if (lastInputs.length > code.inputs) {
      throw new IllegalArgumentException(
          this + " has " + code.inputs + " inputs, and cannot take " + lastInputs.length);
    }
    return new Formula(code, lastInputs.clone());
  }

  /** The inputs that are tensors. */
  public int operands() {
    return code.inputs - numbers.length;
  }

  /** The inputs that follow those. */
  public float[] numbers() {
    return numbers.clone();
  }

  /** Whether the result depends on an input. */
  public boolean reads(int input) {
    return (code.listed().read >> input & 1) != 0;
  }

  /** What a device makes code of. The last line gives the result. */
  public List<Instruction> instructions() {
    return code.listed().lines;
  }

  /** The result, for these inputs: the operands, and then the numbers. */
  public Expression apply(List<Expression> inputs) {
    Listed known = code.listed();
    IdentityHashMap<Expression, Expression> copies = new IdentityHashMap<>();
    for (int i = 0; i < code.inputs; i++) {
      copies.put(known.inputs.get(i), inputs.get(i));
    }
    return known.result.replacing(copies);
  }

  /**
   * The gradient by one input, as a formula whose inputs are the result's gradient and then all of
   * this one's. Null if the slope is zero everywhere.
   */
  public @Nullable Formula gradient(int input) {
    Formula gradient = new Formula(code.gradient(input), numbers);
    return gradient.reads(0) ? gradient : null;
  }

  /** Formulas with the same instructions and operands share their code, so numbers do not count. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Formula that
        && operands() == that.operands()
        && numbers.length == that.numbers.length
        && instructions().equals(that.instructions());
  }

  @Override
  public int hashCode() {
    return code.listed().hash;
  }

  /** The name. */
  @Override
  public String toString() {
    return code.name;
  }

  private record Listed(
      List<Expression> inputs, Expression result, List<Instruction> lines, int hash, int read) {}

  /** What formulas share whatever their numbers. Each part is worked out when first needed. */
  private static final class Code {
    final String name;
    final int inputs;
    private final Function<List<Expression>, Expression> function;
    private final @Nullable Code[] gradients;
    private volatile @Nullable Listed listed;

    Code(String name, int inputs, Function<List<Expression>, Expression> function) {
      this.name = name;
      this.inputs = inputs;
      this.function = function;
      gradients = new Code[inputs];
    }

    Listed listed() {
      Listed known = listed;
      if (known == null) {
        Expression[] x = new Expression[inputs];
        for (int i = 0; i < inputs; i++) {
          x[i] = Expression.primitive(Primitive.INPUT, i);
        }
        Expression.Listing listing = new Expression.Listing();
        Expression result = function.apply(List.of(x));
        listing.add(result);
        List<Instruction> lines = listing.lines();
        int read = 0;
        for (Instruction line : lines) {
          if (line.op() == Primitive.BF16_PAIR) {
            throw new IllegalArgumentException(
                name + " has " + line.op() + ", which few devices do");
          }
          read |= line.op() == Primitive.INPUT ? 1 << line.number() : 0;
        }
        known = new Listed(List.of(x), result, lines, lines.hashCode(), read);
        Set<Integer> variants = VARIANTS.computeIfAbsent(name, _ -> ConcurrentHashMap.newKeySet());
        if (variants.size() >= MOST_VARIANTS && !variants.contains(known.hash)) {
          throw new IllegalStateException(
              "More than 1,000 different formulas are named "
                  + name
                  + ", and each is compiled. Make the number that varies an input, and give it through `with`.");
        }
        variants.add(known.hash);
        listed = known;
      }
      return known;
    }

    synchronized Code gradient(int input) {
      Code known = gradients[input];
      if (known == null) {
        known =
            new Code(
                name + "'s gradient",
                inputs + 1,
                x -> {
                  Expression y = new Formula(this).apply(x.subList(1, x.size()));
                  Expression change = new Expression.Changes(x.get(input + 1), x.getFirst()).of(y);
                  return change == null ? Expression.of(0) : change;
                });
        gradients[input] = known;
      }
      return known;
    }
  }
}
