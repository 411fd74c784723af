package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.Formula;
import dev.stemma.tensor.spi.Instruction;
import dev.stemma.tensor.spi.Primitive;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a formula as PTX functions, which the kernels' files then call. */
final class PtxEmitter {
  private static final String PLACE = ".reg .b32 %i, .reg .b32 %j, .reg .b32 %k, .reg .b32 %column";

  private PtxEmitter() {}

  /** A function on elements, and one on quads, whose name ends in 4. */
  static String functions(String name, Formula f) {
    int inputs = f.operands() + f.numbers().length;
    List<Instruction> lines = f.instructions();
    StringBuilder text = new StringBuilder();
    text.append(
        ".func (.reg .f32 %y) " + name + "(" + list(inputs, i -> ".reg .f32 %x" + i) + ")\n");
    text.append("{\n.reg .pred %holds;\n.reg .b32 %v<" + lines.size() + ">;\n");
    for (int place = 0; place < lines.size(); place++) {
      Instruction line = lines.get(place);
      Object[] values = {"%v" + place, line.number(), "", "", "", ""};
      for (int i = 0; i < line.operands().size(); i++) {
        values[i + 2] = "%v" + line.operands().get(i);
      }
      text.append(instruction(line.op()).formatted(values)).append('\n');
    }
    text.append("mov.b32 %y, %v" + (lines.size() - 1) + ";\nret;\n}\n");

    text.append(".func (.reg .v4 .f32 %y) " + name + "4(");
    text.append(list(inputs, i -> ".reg .v4 .f32 %x" + i) + ")\n{\n");
    for (String e : List.of(".x", ".y", ".z", ".w")) {
      text.append("call (%y" + e + "), " + name + ", (" + list(inputs, i -> "%x" + i + e) + ");\n");
    }
    return text.append("ret;\n}\n").toString();
  }

  /**
   * Takes the target, the number and the operands. Without {@code .rn} the assembler could fuse a
   * product with a sum, and the bits would no longer be the CPU's.
   */
  private static String instruction(Primitive op) {
    String choice = " %%holds, %3$s, %4$s;\nselp.b32 %1$s, ";
    return switch (op) {
      case CONSTANT -> "mov.b32 %s, 0x%08x;";
      case INPUT -> "mov.b32 %s, %%x%s;";
      case ADD -> "add.rn.f32 %s, %3$s, %4$s;";
      case SUBTRACT -> "sub.rn.f32 %s, %3$s, %4$s;";
      case MULTIPLY -> "mul.rn.f32 %s, %3$s, %4$s;";
      case DIVIDE -> "div.rn.f32 %s, %3$s, %4$s;";
      case SQRT -> "sqrt.rn.f32 %s, %3$s;";
      case FMA -> "fma.rn.f32 %s, %3$s, %4$s, %5$s;";
      case ROUND -> "cvt.rni.f32.f32 %s, %3$s;";
      case MIN -> "setp.lt.f32" + choice + "%3$s, %4$s, %%holds;";
      case MAX -> "setp.gt.f32" + choice + "%3$s, %4$s, %%holds;";
      case MAX_OR_NAN -> "call (%s), max_or_nan, (%3$s, %4$s);";
      case IF_BELOW -> "setp.lt.f32" + choice + "%5$s, %6$s, %%holds;";
      case IF_AT_MOST -> "setp.le.f32" + choice + "%5$s, %6$s, %%holds;";
      case IF_EQUAL -> "setp.eq.f32" + choice + "%5$s, %6$s, %%holds;";
      case AND -> "and.b32 %s, %3$s, %4$s;";
      case XOR -> "xor.b32 %s, %3$s, %4$s;";
      case ADD_INTS -> "add.s32 %s, %3$s, %4$s;";
      case SUBTRACT_INTS -> "sub.s32 %s, %3$s, %4$s;";
      case MULTIPLY_INTS -> "mul.lo.s32 %s, %3$s, %4$s;";
      case SHIFT_LEFT -> "shl.b32 %s, %3$s, %2$s;";
      case SHIFT_RIGHT -> "shr.u32 %s, %3$s, %2$s;";
      case SHIFT_RIGHT_SIGNED -> "shr.s32 %s, %3$s, %2$s;";
      case TO_FLOAT -> "cvt.rn.f32.s32 %s, %3$s;";
      case TO_INT -> "cvt.rni.s32.f32 %s, %3$s;";
      case BF16_PAIR -> throw new AssertionError(op);
    };
  }

  /**
   * A kernel's first parameters: each view's address, element size and four steps, and then the
   * numbers.
   */
  static String parameters(Formula f) {
    StringBuilder text = new StringBuilder();
    for (int view = 0; view <= f.operands(); view++) {
      text.append(
          ".param .u64 view#, .param .u32 bytes#, .param .u32 i#, .param .u32 j#, "
              .replace("#", "" + view));
      text.append(".param .u32 k#, .param .u32 column#, ".replace("#", "" + view));
    }
    for (int i = f.operands(); i < f.operands() + f.numbers().length; i++) {
      text.append(".param .f32 number" + i + ", ");
    }
    return text.toString();
  }

  /** What map.ptx says is generated. Once they are inlined, these read the kernel's parameters. */
  static String evaluation(Formula f) {
    StringBuilder text = new StringBuilder(functions("formula", f));
    for (int view = 0; view <= f.operands(); view++) {
      text.append(
          """
          .func (.reg .b64 %at, .reg .b32 %step) view#_at(PLACE)
          {
            .reg .v4 .b32 %steps;
            .reg .b32 %bytes;
            ld.param.u64 %at, [view#];
            ld.param.u32 %bytes, [bytes#];
            ld.param.u32 %steps.x, [i#];
            ld.param.u32 %steps.y, [j#];
            ld.param.u32 %steps.z, [k#];
            ld.param.u32 %steps.w, [column#];
            call (%at), address_in, (%at, %bytes, %steps, %i, %j, %k, %column);
            mov.b32 %step, %steps.w;
            ret;
          }
          """
              .replace("#", "" + view)
              .replace("PLACE", PLACE));
    }
    int inputs = f.operands() + f.numbers().length;
    text.append(".func (.reg .v4 .f32 %y) evaluate(" + PLACE + ", .reg .b32 %count)\n{\n");
    text.append(".reg .b64 %at;\n.reg .b32 %step, %bytes;\n.reg .f32 %number;\n");
    text.append(".reg .v4 .f32 " + list(inputs, i -> "%x" + i) + ";\n");
    for (int i = 0; i < inputs; i++) {
      if (i >= f.operands()) {
        text.append("ld.param.f32 %number, [number" + i + "];\n");
        text.append("call (%x" + i + "), broadcast4, (%number);\n");
      } else if (f.reads(i)) {
        text.append("call (%at, %step), view" + (i + 1) + "_at, (%i, %j, %k, %column);\n");
        text.append("ld.param.u32 %bytes, [bytes" + (i + 1) + "];\n");
        text.append("call (%x" + i + "), load4_view, (%at, %bytes, %step, %count);\n");
      }
    }
    return text + "call (%y), formula4, (" + list(inputs, i -> "%x" + i) + ");\nret;\n}\n";
  }

  private static String list(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
  }
}
