package dev.stemma.kernels.internal.cpu.loop;

import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import dev.stemma.tensor.Expression;
import dev.stemma.tensor.spi.Instruction;
import dev.stemma.tensor.spi.Primitive;
import java.util.ArrayList;
import java.util.List;

/**
 * What a loop reads, computes and writes for each element, written as if for one. An element is
 * read once, where it is first needed.
 *
 * <p>The loop's arguments are the number of elements, the number of rows if it has rows, and then
 * its pointers and scalars in the order of their declaration. With rows, each pointer is followed
 * by the bytes from one row to the next.
 */
public final class Loop {
  public final String name;
  public final boolean hasRows;
  public final List<LoopStep> steps = new ArrayList<>();

  /** The place of each pointer among the arguments. */
  public final List<Integer> pointers = new ArrayList<>();

  public int arguments;

  private record Source(Kind kind, int number) {}

  /** Where each input of the expressions comes from. */
  private final List<Source> sources = new ArrayList<>();

  private final Expression.Listing listing = new Expression.Listing();
  private final List<LoopStep> ofLine = new ArrayList<>();

  private Loop(String name, boolean hasRows) {
    this.name = name;
    this.hasRows = hasRows;
    this.arguments = hasRows ? 2 : 1;
  }

  public static Loop ofRun(String name) {
    return new Loop(name, false);
  }

  public static Loop ofRows(String name) {
    return new Loop(name, true);
  }

  public Pointer pointer() {
    pointers.add(arguments);
    arguments += hasRows ? 2 : 1;
    return new Pointer(pointers.size() - 1);
  }

  public Expression input() {
    return pointer().load();
  }

  /** Declares the last pointer, and stores the result there. */
  public Loop output(Expression result) {
    pointer().store(result);
    return this;
  }

  /** Makes the loop of a run return op over all elements. */
  public Loop returning(Primitive op, Expression term) {
    effect(Kind.REDUCE, op, -1, term);
    return this;
  }

  public Expression scalar() {
    return source(Kind.SCALAR, arguments++);
  }

  /** The element's place in its row, as an integer. */
  public Expression index() {
    return source(Kind.INDEX, 0);
  }

  public static Expression integer(int value) {
    return Expression.primitive(Primitive.CONSTANT, value);
  }

  private Expression source(Kind kind, int number) {
    sources.add(new Source(kind, number));
    return Expression.primitive(Primitive.INPUT, sources.size() - 1);
  }

  private void effect(Kind kind, Primitive op, int pointer, Expression value) {
    int place = listing.add(value);
    List<Instruction> lines = listing.lines();
    for (Instruction line : lines.subList(ofLine.size(), lines.size())) {
      Source source =
          switch (line.op()) {
            case INPUT -> sources.get(line.number());
            case CONSTANT -> new Source(Kind.CONSTANT, line.number());
            default -> new Source(Kind.COMPUTE, line.number());
          };
      List<LoopStep> operands = new ArrayList<>();
      for (int operand : line.operands()) {
        operands.add(ofLine.get(operand));
      }
      ofLine.add(add(source.kind, line.op(), source.number, operands));
    }
    add(kind, op, pointer, List.of(ofLine.get(place)));
  }

  private LoopStep add(Kind kind, Primitive op, int number, List<LoopStep> operands) {
    steps.add(new LoopStep(steps.size(), kind, op, number, operands));
    return steps.getLast();
  }

  /** An argument that is an address. */
  public final class Pointer {
    private final int number;

    private Pointer(int number) {
      this.number = number;
    }

    public Expression load() {
      return source(Kind.LOAD, number);
    }

    /** One number for the whole row. */
    public Expression perRow() {
      return source(Kind.PER_ROW, number);
    }

    /** A signed byte, as an integer. Reads whole vectors. */
    public Expression loadByte() {
      return source(Kind.LOAD_BYTE, number);
    }

    public void store(Expression value) {
      effect(Kind.STORE, Primitive.INPUT, number, value);
    }

    /** This and the narrow stores write whole vectors, computed as if the inputs ended in zeros. */
    public void storePadded(Expression value) {
      effect(Kind.STORE_PADDED, Primitive.INPUT, number, value);
    }

    public void storeBf16(Expression value) {
      effect(Kind.STORE_BF16, Primitive.INPUT, number, value);
    }

    public void storeShort(Expression integer) {
      effect(Kind.STORE_SHORT, Primitive.INPUT, number, integer);
    }

    public void storeByte(Expression integer) {
      effect(Kind.STORE_BYTE, Primitive.INPUT, number, integer);
    }

    /** Stores one number for each row: op over its elements, in an order that the length fixes. */
    public void reduce(Primitive op, Expression term) {
      effect(Kind.REDUCE, op, number, term);
    }

    /** Asks for memory that a later row will read. It need not exist. */
    public void prefetch() {
      add(Kind.PREFETCH, Primitive.INPUT, number, List.of());
    }
  }
}
