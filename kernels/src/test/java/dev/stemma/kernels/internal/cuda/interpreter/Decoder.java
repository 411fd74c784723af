package dev.stemma.kernels.internal.cuda.interpreter;

import dev.stemma.kernels.internal.cuda.interpreter.Instruction.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns a kernel's text into instructions. Checking types is left to NVIDIA's assembler. */
final class Decoder {
  private static final Pattern PARAMETER = Pattern.compile("\\.param \\.(\\w+) (\\w+)");
  private static final Pattern SHARED =
      Pattern.compile("\\.shared \\.align 16 \\.f32 (\\w+)\\[(\\d+)\\];");
  private static final Set<String> MOVES =
      Set.of("mov.b32", "mov.u32", "mov.b64", "mov.f32", "mov.pred");
  private static final Map<String, Kind> KINDS =
      Map.ofEntries(
          Map.entry("bra", Kind.BRANCH),
          Map.entry("bra.uni", Kind.UNIFORM_BRANCH),
          Map.entry("ret", Kind.EXIT),
          Map.entry("bar.sync", Kind.BARRIER),
          Map.entry("ld.global.u32", Kind.LOAD_GLOBAL),
          Map.entry("ld.global.f32", Kind.LOAD_GLOBAL),
          Map.entry("ld.global.v2.b32", Kind.LOAD_GLOBAL),
          Map.entry("ld.global.nc.v2.b32", Kind.LOAD_CONSTANT),
          Map.entry("ld.shared.f32", Kind.LOAD_SHARED),
          Map.entry("ld.global.v4.f32", Kind.LOAD_GLOBAL),
          Map.entry("ld.global.nc.v4.f32", Kind.LOAD_CONSTANT),
          Map.entry("st.global.f32", Kind.STORE_GLOBAL),
          Map.entry("st.global.u32", Kind.STORE_GLOBAL),
          Map.entry("st.global.v2.b32", Kind.STORE_GLOBAL),
          Map.entry("st.global.v4.f32", Kind.STORE_GLOBAL),
          Map.entry("red.global.add.f32", Kind.ADD_ATOMICALLY),
          Map.entry("ld.shared.v4.f32", Kind.LOAD_SHARED),
          Map.entry("st.shared.f32", Kind.STORE_SHARED),
          Map.entry("st.shared.v4.f32", Kind.STORE_SHARED),
          Map.entry("cp.async.cg.shared.global", Kind.BEGIN_COPY),
          Map.entry("cp.async.wait_all", Kind.WAIT_FOR_COPIES),
          Map.entry("shfl.sync.bfly.b32", Kind.SHUFFLE_BUTTERFLY),
          Map.entry("shfl.sync.idx.b32", Kind.SHUFFLE_FROM),
          Map.entry("ldmatrix.sync.aligned.m8n8.x4.shared.b16", Kind.LOAD_MATRICES),
          Map.entry(
              "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16", Kind.LOAD_MATRICES_TRANSPOSED),
          Map.entry("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", Kind.MULTIPLY_MATRICES));

  private final Set<String> unsizedShared;
  private final List<String> parameterTypes = new ArrayList<>();
  private final Map<String, Integer> parameters = new HashMap<>();
  private final List<Long> constants = new ArrayList<>();
  private final List<Instruction> instructions = new ArrayList<>();
  private final Map<String, Integer> registers = new HashMap<>();
  private final Map<String, Integer> sharedAddresses = new HashMap<>();
  private final Map<String, Integer> labels = new HashMap<>();
  private final Map<Instruction, String> branches = new HashMap<>();
  // A block's registers are reused after it ends.
  private final Deque<Integer> blockStarts = new ArrayDeque<>();
  private int nextRegister = Program.FIRST_DECLARED;
  private int mostRegisters = nextRegister;
  private int sharedBytes;
  private int lastLabel;

  private Decoder(Set<String> unsizedShared) {
    this.unsizedShared = unsizedShared;
    Program.SPECIAL.forEach(name -> registers.put(name, Program.SPECIAL.indexOf(name)));
  }

  static Program decode(String text, Set<String> unsizedShared) {
    Decoder decoder = new Decoder(unsizedShared);
    for (String line : text.lines().toList()) {
      try {
        decoder.read(line);
      } catch (Fault fault) {
        throw new Fault("%s, in %s".formatted(fault.getMessage(), line));
      }
    }
    return decoder.finish();
  }

  private void read(String line) {
    int comment = line.indexOf("//");
    String code = (comment < 0 ? line : line.substring(0, comment)).strip();
    if (code.isEmpty()) {
      return;
    }
    if (code.startsWith(".visible") || code.startsWith(".param")) {
      for (Matcher parameter = PARAMETER.matcher(code); parameter.find(); ) {
        parameters.put(parameter.group(2), parameterTypes.size());
        parameterTypes.add(parameter.group(1));
        require(
            Program.FIRST_PARAMETER + parameterTypes.size() <= Program.FIRST_CONSTANT,
            "more parameters");
      }
    } else if (code.equals("{")) {
      blockStarts.push(nextRegister);
    } else if (code.equals("}")) {
      nextRegister = blockStarts.pop();
    } else if (code.endsWith(":")) {
      lastLabel = instructions.size();
      labels.put(code.substring(0, code.length() - 1), lastLabel);
    } else if (code.startsWith(".reg")) {
      declare(code, line);
    } else if (code.startsWith(".shared")) {
      Matcher shared = SHARED.matcher(code);
      require(shared.matches(), "such shared memory");
      sharedAddresses.put(shared.group(1), sharedBytes);
      sharedBytes += Float.BYTES * Integer.parseInt(shared.group(2));
    } else {
      instructions.add(guarded(code.substring(0, code.length() - 1), line));
    }
  }

  private Program finish() {
    branches.forEach(
        (branch, label) -> {
          if (!labels.containsKey(label)) {
            throw new Fault("unknown label, in %s".formatted(branch.line));
          }
          branch.branchTarget = labels.get(label);
        });
    instructions.add(new Instruction(Kind.EXIT, "}"));
    return new Program(parameterTypes, constants, instructions, mostRegisters, sharedBytes);
  }

  private void declare(String code, String line) {
    int first = nextRegister;
    require(!code.contains(".v"), "vector registers");
    for (String name : split(code.substring(code.indexOf('%'), code.length() - 1))) {
      int range = name.indexOf('<');
      int count = range < 0 ? 1 : Integer.parseInt(name.substring(range + 1, name.length() - 1));
      for (int i = 0; i < count; i++) {
        registers.put(range < 0 ? name : name.substring(0, range) + i, nextRegister++);
      }
    }
    mostRegisters = Math.max(mostRegisters, nextRegister);
    if (instructions.size() > lastLabel && instructions.getLast().kind == Kind.DECLARE) {
      first = Math.min(first, instructions.removeLast().targets[0]);
    }
    Instruction declaration = new Instruction(Kind.DECLARE, line);
    declaration.targets = new int[] {first, nextRegister};
    instructions.add(declaration);
  }

  private Instruction guarded(String code, String line) {
    if (!code.startsWith("@")) {
      return instruction(code, line);
    }
    int space = code.indexOf(' ');
    Instruction instruction = instruction(code.substring(space + 1), line);
    instruction.guard = operand(code.substring(code.indexOf('%'), space))[0];
    instruction.guardNegated = code.startsWith("@!");
    return instruction;
  }

  private Instruction instruction(String code, String line) {
    int space = code.indexOf(' ');
    String opcode = space < 0 ? code : code.substring(0, space);
    List<String> operands = space < 0 ? List.of() : split(code.substring(space + 1));
    Instruction instruction = new Instruction(kindOf(opcode), line);
    instruction.operation = Arithmetic.of(opcode);
    switch (instruction.kind) {
      case BRANCH, UNIFORM_BRANCH -> branches.put(instruction, operands.getFirst());
      case EXIT, WAIT_FOR_COPIES -> {}
      case BARRIER -> require(operands.equals(List.of("0")), "barriers other than 0");
      case STORE_GLOBAL, STORE_SHARED, ADD_ATOMICALLY, BEGIN_COPY ->
          instruction.sources = sources(instruction, opcode, operands);
      default -> {
        instruction.targets = operand(operands.getFirst());
        instruction.sources = sources(instruction, opcode, operands.subList(1, operands.size()));
      }
    }
    if (opcode.startsWith("shfl")) {
      require(operands.subList(3, 5).equals(List.of("31", "0xffffffff")), "parts of a warp");
    } else if (instruction.kind == Kind.BEGIN_COPY) {
      require(operands.get(2).equals("16") && !code.contains("+"), "other copies");
    }
    return instruction;
  }

  private static Kind kindOf(String opcode) {
    if (MOVES.contains(opcode) || opcode.startsWith("ld.param.")) {
      return Kind.MOVE;
    }
    Kind kind = Arithmetic.of(opcode) != null ? Kind.ARITHMETIC : KINDS.get(opcode);
    if (kind == null) {
      throw new Fault("unknown opcode %s".formatted(opcode));
    }
    return kind;
  }

  private int[] sources(Instruction instruction, String opcode, List<String> operands) {
    IntStream.Builder sources = IntStream.builder();
    for (String operand : operands) {
      String name = operand.startsWith("[") ? operand.substring(1, operand.length() - 1) : operand;
      int plus = name.indexOf('+');
      if (opcode.startsWith("ld.param.")) {
        Integer index = parameters.get(name);
        require(index != null && opcode.endsWith(parameterTypes.get(index)), "such a parameter");
        sources.add(Program.FIRST_PARAMETER + index);
      } else if (plus > 0) {
        instruction.offset = Long.parseLong(name.substring(plus + 1));
        sources.add(operand(name.substring(0, plus))[0]);
      } else {
        IntStream.of(operand(name)).forEach(sources);
      }
    }
    return sources.build().toArray();
  }

  private int[] operand(String text) {
    if (registers.containsKey(text)) {
      return new int[] {registers.get(text)};
    }
    if (text.startsWith("{")) {
      return split(text.substring(1, text.length() - 1)).stream()
          .mapToInt(element -> operand(element)[0])
          .toArray();
    }
    if (text.startsWith("%")) {
      throw new Fault("unknown register " + text);
    }
    long value = valueOf(text);
    if (!constants.contains(value)) {
      constants.add(value);
      require(
          Program.FIRST_CONSTANT + constants.size() <= Program.FIRST_DECLARED, "more constants");
    }
    return new int[] {Program.FIRST_CONSTANT + constants.indexOf(value)};
  }

  private long valueOf(String text) {
    if (sharedAddresses.containsKey(text) || unsizedShared.contains(text)) {
      return sharedAddresses.getOrDefault(text, sharedBytes);
    }
    if (text.startsWith("0f") || text.startsWith("0x")) {
      return Long.parseLong(text.substring(2), 16);
    }
    return text.contains(".")
        ? Float.floatToRawIntBits((float) Double.parseDouble(text))
        : Long.parseLong(text);
  }

  /** At the commas outside braces. */
  private static List<String> split(String list) {
    List<String> items = new ArrayList<>();
    int start = 0;
    boolean inBraces = false;
    for (int i = 0; i <= list.length(); i++) {
      char c = i < list.length() ? list.charAt(i) : ',';
      inBraces = c == '{' || (inBraces && c != '}');
      if (c == ',' && !inBraces) {
        items.add(list.substring(start, i).strip());
        start = i + 1;
      }
    }
    return items;
  }

  private static void require(boolean known, String what) {
    if (!known) {
      throw new Fault("the interpreter does not know %s".formatted(what));
    }
  }
}
