package dev.stemma.transformer.internal.checkpoint;

import dev.stemma.tensor.internal.storage.FormatException;
import dev.stemma.transformer.internal.checkpoint.Pickled.Constant;
import dev.stemma.transformer.internal.checkpoint.Pickled.Dictionary;
import dev.stemma.transformer.internal.checkpoint.Pickled.Global;
import dev.stemma.transformer.internal.checkpoint.Pickled.Sequence;
import dev.stemma.transformer.internal.checkpoint.Pickled.Text;
import dev.stemma.transformer.internal.checkpoint.Pickled.Whole;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads one Python pickle, of protocol 2 to 5. A pickle is a program for a stack machine that may
 * call any function. Here nothing is ever called: the few functions that {@link TorchObjects} knows
 * are turned into records, and all others are refused. Nothing recurses, so depth does no harm.
 */
final class Unpickler {
  // Enough for some 10,000 tensors, and little enough for a small heap.
  private static final int MAX_STEPS = 400_000;
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_TEXT_BYTES = 4096;
  private static final int MAX_NUMBER_BYTES = 16;

  private final ByteCursor in;
  private final long start;
  private final List<Pickled> stack = new ArrayList<>();
  private final IntArrayList marks = new IntArrayList();
  private final Map<Long, Pickled> memo = new HashMap<>();
  private final List<Pickled.Storage> storages = new ArrayList<>();
  private int steps;

  Unpickler(ByteCursor in) {
    this.in = in;
    this.start = in.position();
  }

  /** Reads up to the pickle's end, and leaves the cursor there. */
  Pickled read() throws FormatException {
    for (int opcode = (int) in.unsigned(1); opcode != '.'; opcode = (int) in.unsigned(1)) {
      spend(1);
      execute(opcode);
    }
    return pop();
  }

  /** The storages that the pickle mentioned. */
  List<Pickled.Storage> storages() {
    return storages;
  }

  /** The comments give each opcode's name in Python's {@code pickletools}. */
  private void execute(int opcode) throws FormatException {
    switch (opcode) {
      case 0x80 -> in.skip(1); // PROTO
      case 0x95 -> in.skip(8); // FRAME
      case '(' -> marks.add(stack.size()); // MARK
      case 'q' -> memo.put(in.unsigned(1), top()); // BINPUT
      case 'r' -> memo.put(in.unsigned(4), top()); // LONG_BINPUT
      case 0x94 -> memo.put((long) memo.size(), top()); // MEMOIZE
      case 'a' -> append(pop(1)); // APPEND
      case 'e' -> append(popToMark()); // APPENDS
      case 's' -> setItems(pop(2)); // SETITEM
      case 'u' -> setItems(popToMark()); // SETITEMS
      case 'b' -> dropAttributes(); // BUILD
      default -> stack.add(value(opcode));
    }
  }

  private Pickled value(int opcode) throws FormatException {
    return switch (opcode) {
      case 'N' -> Constant.NONE; // NONE
      case 0x88 -> Constant.TRUE; // NEWTRUE
      case 0x89 -> Constant.FALSE; // NEWFALSE
      case 'K' -> new Whole(BigInteger.valueOf(in.unsigned(1))); // BININT1
      case 'M' -> new Whole(BigInteger.valueOf(in.unsigned(2))); // BININT2
      case 'J' -> signed(4); // BININT
      case 0x8a -> signed((int) in.unsigned(1)); // LONG1
      case 'U', 0x8c -> text(in.unsigned(1)); // SHORT_BINSTRING, SHORT_BINUNICODE
      case 'T', 'X' -> text(in.unsigned(4)); // BINSTRING, BINUNICODE
      case ')', ']' -> new Sequence(new ArrayList<>()); // EMPTY_TUPLE, EMPTY_LIST
      case 0x85, 0x86, 0x87 -> new Sequence(pop(opcode - 0x84)); // TUPLE1, TUPLE2, TUPLE3
      case 't' -> new Sequence(popToMark()); // TUPLE
      case '}' -> new Dictionary(new LinkedHashMap<>()); // EMPTY_DICT
      case 'h' -> recall(in.unsigned(1)); // BINGET
      case 'j' -> recall(in.unsigned(4)); // LONG_BINGET
      case 'c' -> TorchObjects.global(line(), line()); // GLOBAL
      case 0x93 -> global(pop(2)); // STACK_GLOBAL
      case 'R' -> reduce(pop(2)); // REDUCE
      case 'Q' -> storage(pop()); // BINPERSID
      default ->
          throw new FormatException(
              "byte %d of the pickle (0x%02x) asks for more than tensors and dictionaries"
                  .formatted(in.position() - start - 1, opcode));
    };
  }

  private static Global global(List<Pickled> moduleAndName) throws FormatException {
    return TorchObjects.global(moduleAndName.get(0).asText(), moduleAndName.get(1).asText());
  }

  private Pickled reduce(List<Pickled> call) throws FormatException {
    Pickled result = TorchObjects.call(call.get(0).as(Global.class), call.get(1));
    // The memo lets a few bytes ask for the same large result again and again.
    switch (result) {
      case Dictionary dictionary -> spend(dictionary.entries().size());
      case Pickled.View view -> spend(view.shape().size() + view.strides().size());
      default -> {}
    }
    return result;
  }

  private Pickled storage(Pickled id) throws FormatException {
    storages.add(TorchObjects.storage(id));
    return storages.getLast();
  }

  private void append(List<Pickled> items) throws FormatException {
    top().as(Sequence.class).items().addAll(items);
  }

  private void setItems(List<Pickled> keysAndValues) throws FormatException {
    Map<String, Pickled> entries = top().as(Dictionary.class).entries();
    if (keysAndValues.size() % 2 != 0) {
      throw new FormatException("the pickle has a key without a value");
    }
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      entries.put(keysAndValues.get(i).asText(), keysAndValues.get(i + 1));
    }
  }

  /** A state dict has one attribute, the versions of its modules, which is of no use here. */
  private void dropAttributes() throws FormatException {
    pop();
    top().as(Dictionary.class);
  }

  private Pickled recall(long key) throws FormatException {
    Pickled value = memo.get(key);
    if (value == null) {
      throw new FormatException("the pickle recalls a value that it never stored");
    }
    return value;
  }

  private Whole signed(int bytes) throws FormatException {
    if (bytes > MAX_NUMBER_BYTES) {
      throw new FormatException("the pickle has a number of " + bytes + " bytes");
    }
    byte[] bigEndian = new byte[Math.max(1, bytes)];
    for (int i = bytes - 1; i >= 0; i--) {
      bigEndian[i] = (byte) in.unsigned(1);
    }
    return new Whole(new BigInteger(bigEndian));
  }

  private Text text(long bytes) throws FormatException {
    if (bytes > MAX_TEXT_BYTES) {
      throw new FormatException("the pickle has a string of " + bytes + " bytes");
    }
    return new Text(in.text((int) bytes));
  }

  private String line() throws FormatException {
    StringBuilder line = new StringBuilder();
    for (long c = in.unsigned(1); c != '\n'; c = in.unsigned(1)) {
      if (c <= ' ' || c > '~' || line.append((char) c).length() > MAX_TEXT_BYTES) {
        throw new FormatException("the pickle has a damaged name");
      }
    }
    return line.toString();
  }

  private Pickled top() throws FormatException {
    return last(1).getFirst();
  }

  private Pickled pop() throws FormatException {
    return pop(1).getFirst();
  }

  private List<Pickled> pop(int count) throws FormatException {
    List<Pickled> last = last(count);
    List<Pickled> popped = new ArrayList<>(last);
    last.clear();
    return popped;
  }

  private List<Pickled> popToMark() throws FormatException {
    if (marks.isEmpty()) {
      throw new FormatException("the pickle closes a group that it never opened");
    }
    return pop(stack.size() - marks.popInt());
  }

  /** The top of the stack. What lies below the latest mark is out of reach. */
  private List<Pickled> last(int count) throws FormatException {
    if (stack.size() - count < (marks.isEmpty() ? 0 : marks.topInt())) {
      throw new FormatException("the pickle takes more from its stack than it put there");
    }
    return stack.subList(stack.size() - count, stack.size());
  }

  private void spend(int work) throws FormatException {
    steps += work;
    if (steps > MAX_STEPS || in.position() - start > MAX_BYTES) {
      throw new FormatException("the pickle is far too long for a list of weights");
    }
  }
}
