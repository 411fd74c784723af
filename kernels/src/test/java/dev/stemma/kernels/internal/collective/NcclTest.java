package dev.stemma.kernels.internal.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stemma.tensor.Device;
import dev.stemma.tensor.DeviceOptions;
import dev.stemma.tensor.ProcessGroup;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Communicator;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The calls as C receives them, in a stub. */
@Tag("external")
class NcclTest {
  /** Rank 2 of 4, to which rank 0 sends an id of threes. */
  private static final class Third implements ProcessGroup {
    @Override
    public int rank() {
      return 2;
    }

    @Override
    public int size() {
      return 4;
    }

    @Override
    public void or(long[] bits) {
      Arrays.setAll(bits, i -> bits[i] | 0x0303030303030303L);
    }

    @Override
    public int barrier(int bits) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Communicator inHostMemory() {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void sumsRunOnTheirOwnStreamBetweenTwoWaits(@TempDir Path temp) throws Exception {
    String library = temp.resolve("stub.so").toString();
    var cc =
        new ProcessBuilder(
            "cc", "-shared", "-fPIC", "-o", library, "src/test/resources/nccl_stub.c");
    assertThat(cc.start().waitFor()).isZero();
    SymbolLookup stub = Nccl.load(library);
    MemorySegment calls = stub.findOrThrow("calls").reinterpret(4096);
    List<Tensor> changed = new ArrayList<>();
    Nccl.Card card = new Nccl.Card(0x51, () -> {}, changed::add);
    try (Device device = Device.open(DeviceOptions.defaults().withName("reference"));
        Scope scope = device.scope()) {
      Tensor x = scope.empty(5, 3);
      try (Nccl nccl = new Nccl(stub, stub, ProcessGroup.alone(), card)) {
        nccl.allReduce(x);
        nccl.await();
      }
      assertThat(changed).containsExactly(x);
      assertThat(calls.getString(0).replace("0x" + Long.toHexString(x.address()), "x"))
          .isEqualTo(
              """
              id
              rank 0 of 1, id 1..127
              stream 1
              event 2
              record 0xe0 on 0x51
              0x52 waits for 0xe0, 0
              reduce x to x: 15 of type 7, op 0, 0xc0 on 0x52
              record 0xe0 on 0x52
              0x51 waits for 0xe0, 0
              abort 0xc0
              free 0xe0
              free 0x52
              """);

      calls.fill((byte) 0);
      try (Nccl nccl = new Nccl(stub, stub, new Third(), card)) {
        assertThat(calls.getString(0)).startsWith("rank 2 of 4, id 3..3\n");
        assertThatThrownBy(() -> nccl.allReduce(scope.empty(13)))
            .hasMessage("ncclAllReduce failed with status 5. NCCL says: misuse. the last warning");
        assertThatThrownBy(() -> nccl.allReduce(scope.empty(14)))
            .hasMessageContainingAll("a CUDA error", "allow-task-sharing");
      }
    }
    assertThatThrownBy(() -> Nccl.load("libnone.so")).hasMessageContaining("Install NCCL");
  }
}
