package dev.stemma.kernels.internal.cpu.portable;

import static dev.stemma.kernels.internal.cpu.portable.Vectors.LANES;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.stemma.kernels.internal.cpu.NativeMemory;
import dev.stemma.kernels.internal.cpu.loop.KernelFailure;
import dev.stemma.kernels.internal.cpu.loop.Loop;
import dev.stemma.kernels.internal.cpu.loop.LoopEmitter;
import dev.stemma.kernels.internal.cpu.loop.LoopStep;
import dev.stemma.kernels.internal.cpu.loop.LoopStep.Kind;
import dev.stemma.kernels.internal.cpu.loop.Routine;
import dev.stemma.tensor.internal.reference.Interpreter;
import dev.stemma.tensor.spi.Primitive;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * Writes a loop as the bytecode of one method that calls the Vector API, which HotSpot then
 * compiles. Whole vectors come first, and the rest go one by one through {@link Interpreter}.
 *
 * <p>{@code reduceLanes} is not used: it leaves the order of a sum open, so the last bit could
 * change when the method is compiled.
 */
final class PortableEmitter implements LoopEmitter {
  @Override
  public int lanes() {
    return LANES;
  }

  @Override
  public Routine emit(Loop loop) {
    MethodTypeDesc call =
        MethodTypeDesc.of(CD_long, Collections.nCopies(Routine.ARGUMENTS, CD_long));
    try {
      byte[] bytes =
          ClassFile.of()
              .build(
                  ClassDesc.of(getClass().getPackageName(), "Emitted"),
                  type ->
                      type.withInterfaceSymbols(describe(Routine.class))
                          .withMethodBody(
                              INIT_NAME,
                              MTD_void,
                              ClassFile.ACC_PUBLIC,
                              x ->
                                  x.aload(0)
                                      .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                      .return_())
                          .withMethodBody(
                              "call", call, ClassFile.ACC_PUBLIC, x -> new Body(loop, x).method()));
      Class<?> emitted = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
      return (Routine) emitted.getConstructor().newInstance();
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new KernelFailure("the loop '" + loop.name + "' fits no method: " + e.getMessage());
    }
  }

  private static ClassDesc describe(Class<?> type) {
    return ClassDesc.ofDescriptor(type.descriptorString());
  }

  /** Each step has two local variables: a vector, and a float. */
  private static final class Body {
    private final Loop loop;
    private final CodeBuilder x;
    private final List<LoopStep> reductions;
    private final int index;
    private final int[] vectors;
    private final int[] floats;

    Body(Loop loop, CodeBuilder x) {
      this.loop = loop;
      this.x = x;
      reductions = loop.steps.stream().filter(step -> step.kind() == Kind.REDUCE).toList();
      index = x.allocateLocal(TypeKind.LONG);
      vectors = loop.steps.stream().mapToInt(_ -> x.allocateLocal(TypeKind.REFERENCE)).toArray();
      floats = loop.steps.stream().mapToInt(_ -> x.allocateLocal(TypeKind.FLOAT)).toArray();
    }

    void method() {
      if (loop.hasRows) {
        Label top = x.newBoundLabel();
        Label done = x.newLabel();
        x.lload(argument(1)).lconst_0().lcmp().ifle(done);
        row();
        for (int at : loop.pointers) {
          x.lload(argument(at)).lload(argument(at + 1)).ladd().lstore(argument(at));
        }
        x.lload(argument(1)).lconst_1().lsub().lstore(argument(1)).goto_(top).labelBinding(done);
      } else {
        row();
      }
      if (loop.hasRows || reductions.isEmpty()) {
        x.lconst_0().lreturn();
      } else {
        x.fload(floats[reductions.getLast().place()]);
        invoke(Float.class, "floatToRawIntBits", float.class).i2l().lreturn();
      }
    }

    private void row() {
      for (LoopStep step : loop.steps) {
        if (step.isUniform() || step.kind() == Kind.REDUCE) {
          uniform(step).fstore(floats[step.place()]);
          field(Vectors.class, "FLOATS", VectorSpecies.class).fload(floats[step.place()]);
          invoke(FloatVector.class, "broadcast", VectorSpecies.class, float.class);
          x.astore(vectors[step.place()]);
        }
      }
      x.lconst_0().lstore(index);
      elements(LANES);
      for (LoopStep total : reductions) {
        for (int lane = 0; lane < LANES; lane++) {
          begin(total)
              .fload(floats[total.place()])
              .aload(vectors[total.place()])
              .loadConstant(lane);
          invoke(FloatVector.class, "lane", int.class);
          interpret(total, 2);
        }
      }
      elements(1);
      for (LoopStep total : reductions) {
        if (total.number() >= 0) {
          pointer(total).fload(floats[total.place()]);
          invoke(NativeMemory.class, "set", long.class, float.class);
        }
      }
    }

    private CodeBuilder uniform(LoopStep step) {
      switch (step.kind()) {
        case PER_ROW -> {
          pointer(step);
          return invoke(NativeMemory.class, "get", long.class);
        }
        case SCALAR -> x.lload(argument(step.number())).l2i();
        default -> x.loadConstant(step.isUniform() ? step.number() : step.identity());
      }
      return invoke(Float.class, "intBitsToFloat", int.class);
    }

    /** The body, for as long as so many elements remain. */
    private void elements(long count) {
      Label top = x.newBoundLabel();
      Label done = x.newLabel();
      x.lload(index).lload(argument(0)).loadConstant(count).lsub().lcmp().ifgt(done);
      for (LoopStep step : loop.steps) {
        if (step.isUniform() || step.kind() == Kind.PREFETCH) { // Java cannot ask for one.
          continue;
        }
        if (count == 1) {
          scalar(step);
        } else {
          vector(step);
        }
      }
      x.lload(index).loadConstant(count).ladd().lstore(index).goto_(top).labelBinding(done);
    }

    private void scalar(LoopStep step) {
      switch (step.kind()) {
        case INDEX -> {
          x.lload(index).l2i();
          invoke(Float.class, "intBitsToFloat", int.class).fstore(floats[step.place()]);
        }
        case LOAD -> {
          element(step);
          invoke(NativeMemory.class, "get", long.class).fstore(floats[step.place()]);
        }
        case STORE -> {
          element(step).fload(floats[step.operands().getFirst().place()]);
          invoke(NativeMemory.class, "set", long.class, float.class);
        }
        default -> {
          begin(step);
          operands(step).forEach(operand -> x.fload(floats[operand.place()]));
          interpret(step, operands(step).size());
        }
      }
    }

    private CodeBuilder begin(LoopStep step) {
      return field(Primitive.class, step.op().name(), Primitive.class).loadConstant(step.number());
    }

    private void interpret(LoopStep step, int given) {
      for (int i = given; i < 4; i++) {
        x.fconst_0();
      }
      Class<?> f = float.class;
      invoke(Interpreter.class, "apply", Primitive.class, int.class, f, f, f, f);
      x.fstore(floats[step.place()]);
    }

    private void vector(LoopStep step) {
      switch (step.kind()) {
        case INDEX -> {
          field(Vectors.class, "INTS", VectorSpecies.class).lload(index).l2i();
          invoke(IntVector.class, "broadcast", VectorSpecies.class, int.class).iconst_1();
          invoke(IntVector.class, "addIndex", int.class);
          invoke(IntVector.class, "reinterpretAsFloats");
        }
        case LOAD -> {
          field(Vectors.class, "FLOATS", VectorSpecies.class);
          place(step);
          invoke(
              FloatVector.class,
              "fromMemorySegment",
              VectorSpecies.class,
              MemorySegment.class,
              long.class,
              ByteOrder.class);
        }
        case STORE -> {
          load(step.operands().getFirst());
          place(step);
          invoke(
              FloatVector.class,
              "intoMemorySegment",
              MemorySegment.class,
              long.class,
              ByteOrder.class);
          return;
        }
        case COMPUTE, REDUCE -> compute(step, operands(step));
        default -> throw new KernelFailure("the Vector API's loops have no " + step.kind());
      }
      x.astore(vectors[step.place()]);
    }

    private void compute(LoopStep step, List<LoopStep> in) {
      LoopStep a = in.getFirst();
      LoopStep b = in.getLast();
      switch (step.op()) {
        case ADD -> onFloats("add", in);
        case SUBTRACT -> onFloats("sub", in);
        case MULTIPLY -> onFloats("mul", in);
        case DIVIDE -> onFloats("div", in);
        case SQRT -> onFloats("sqrt", in);
        case FMA -> onFloats("fma", in);
        case MAX_OR_NAN -> onFloats("max", in);
        case ROUND -> round(a);
        case MIN -> choose("LT", List.of(a, b, a, b));
        case MAX -> choose("GT", List.of(a, b, a, b));
        case IF_BELOW -> choose("LT", in);
        case IF_AT_MOST -> choose("LE", in);
        case IF_EQUAL -> choose("EQ", in);
        case AND, XOR -> onInts(step.op().name(), a, b);
        case ADD_INTS -> onInts("ADD", a, b);
        case SUBTRACT_INTS -> onInts("SUB", a, b);
        case MULTIPLY_INTS -> onInts("MUL", a, b);
        case SHIFT_LEFT -> shift("LSHL", a, step.number());
        case SHIFT_RIGHT -> shift("LSHR", a, step.number());
        case SHIFT_RIGHT_SIGNED -> shift("ASHR", a, step.number());
        case TO_FLOAT -> {
          ints(a);
          operator("I2F").iconst_0();
          invoke(Vector.class, "convert", VectorOperators.Conversion.class, int.class);
          x.checkcast(describe(FloatVector.class));
        }
        default -> throw new KernelFailure("the Vector API's loops have no " + step.op());
      }
    }

    /** The API cannot round. But a sum of the magnitude 2²³ has no fraction, nor has any above. */
    private void round(LoopStep a) {
      load(a);
      invoke(FloatVector.class, "abs").loadConstant(0x1p23f);
      invoke(FloatVector.class, "add", float.class).loadConstant(0x1p23f);
      invoke(FloatVector.class, "sub", float.class);
      invoke(FloatVector.class, "reinterpretAsInts");
      ints(a);
      x.loadConstant(Integer.MIN_VALUE);
      invoke(IntVector.class, "and", int.class);
      invoke(IntVector.class, "or", Vector.class);
      invoke(IntVector.class, "reinterpretAsFloats");
      load(a);
      load(a);
      invoke(FloatVector.class, "abs");
      operator("GE").loadConstant(0x1p23f);
      invoke(FloatVector.class, "compare", VectorOperators.Comparison.class, float.class);
      invoke(FloatVector.class, "blend", Vector.class, VectorMask.class);
    }

    private void onFloats(String method, List<LoopStep> in) {
      in.forEach(this::load);
      Class<?>[] others = Collections.nCopies(in.size() - 1, Vector.class).toArray(Class<?>[]::new);
      invoke(FloatVector.class, method, others);
    }

    private void choose(String comparison, List<LoopStep> in) {
      List.of(in.get(3), in.get(2), in.get(0)).forEach(this::load);
      operator(comparison);
      load(in.get(1));
      invoke(FloatVector.class, "compare", VectorOperators.Comparison.class, Vector.class);
      invoke(FloatVector.class, "blend", Vector.class, VectorMask.class);
    }

    private void onInts(String operator, LoopStep a, LoopStep b) {
      ints(a);
      operator(operator);
      ints(b);
      invoke(IntVector.class, "lanewise", VectorOperators.Binary.class, Vector.class);
      invoke(IntVector.class, "reinterpretAsFloats");
    }

    private void shift(String operator, LoopStep a, int bits) {
      ints(a);
      operator(operator).loadConstant(bits);
      invoke(IntVector.class, "lanewise", VectorOperators.Binary.class, int.class);
      invoke(IntVector.class, "reinterpretAsFloats");
    }

    /** A reduction joins its term to itself. */
    private static List<LoopStep> operands(LoopStep step) {
      return step.kind() == Kind.REDUCE
          ? List.of(step, step.operands().getFirst())
          : step.operands();
    }

    private void load(LoopStep step) {
      x.aload(vectors[step.place()]);
    }

    private void ints(LoopStep step) {
      load(step);
      invoke(FloatVector.class, "reinterpretAsInts");
    }

    private void place(LoopStep step) {
      field(NativeMemory.class, "RAM", MemorySegment.class);
      element(step).loadConstant(NativeMemory.MASK).land();
      field(Vectors.class, "ORDER", ByteOrder.class);
    }

    private CodeBuilder element(LoopStep step) {
      return pointer(step).lload(index).iconst_2().lshl().ladd();
    }

    private CodeBuilder pointer(LoopStep step) {
      return x.lload(argument(loop.pointers.get(step.number())));
    }

    private int argument(int place) {
      return x.parameterSlot(place);
    }

    private CodeBuilder operator(String name) {
      try {
        return field(VectorOperators.class, name, VectorOperators.class.getField(name).getType());
      } catch (NoSuchFieldException e) {
        throw new IllegalArgumentException(e);
      }
    }

    private CodeBuilder field(Class<?> owner, String name, Class<?> type) {
      return x.getstatic(describe(owner), name, describe(type));
    }

    private CodeBuilder invoke(Class<?> owner, String name, Class<?>... parameters) {
      try {
        Method method = owner.getMethod(name, parameters);
        MethodTypeDesc type =
            MethodType.methodType(method.getReturnType(), parameters)
                .describeConstable()
                .orElseThrow();
        return Modifier.isStatic(method.getModifiers())
            ? x.invokestatic(describe(owner), name, type)
            : x.invokevirtual(describe(owner), name, type);
      } catch (NoSuchMethodException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }
}
