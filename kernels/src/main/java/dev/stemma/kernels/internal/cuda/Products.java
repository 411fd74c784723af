package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;

/** Matrix products of tensors. In bf16 the operands are rounded first, and the sums stay fp32. */
record Products(Gpu gpu, Gemm gemm, boolean inBf16) {
  /** As {@link Backend#matmul}, but {@code b} may come from {@link #pack}. */
  void multiply(Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    boolean bf16 =
        inBf16
            || a.type() == ElementType.BF16
            || b.type() == ElementType.BF16
            || c.type() == ElementType.BF16;
    if (bf16) {
      gpu.copies().makeRoom(a, b);
    }
    Gemm.Operand left = operand(a, transposeA, bf16);
    Gemm.Operand right = operand(b, transposeB, bf16);
    int depth = transposeA ? a.rows() : a.columns();
    gpu.copies().forget(c);
    gpu.queue().touch(a);
    gpu.queue().touch(b);
    gpu.queue().touch(c);
    gemm.multiply(
        left, right, new Gemm.Result(c.address(), c.type()), c.rows(), c.columns(), depth, add);
  }

  Tensor pack(Scope scope, Tensor weight) {
    if (!inBf16) {
      return weight;
    }
    Tensor packed =
        scope.allocate(ElementType.BF16, weight.rows(), Bf16Copies.pitch(weight.columns()));
    gpu.copies().forget(packed);
    round(weight, packed.address());
    gpu.queue().touch(packed);
    return packed;
  }

  private Gemm.Operand operand(Tensor x, boolean transposed, boolean bf16) {
    if (!bf16 || x.type() == ElementType.BF16) {
      return new Gemm.Operand(x.address(), x.type(), x.columns(), transposed);
    }
    long copy = gpu.copies().addressOf(x, target -> round(x, target));
    return new Gemm.Operand(copy, ElementType.BF16, Bf16Copies.pitch(x.columns()), transposed);
  }

  private void round(Tensor x, long target) {
    int pitch = Bf16Copies.pitch(x.columns());
    gpu.launch(Kernel.ROUND_TO_BF16)
        .reads(x)
        .bf16Copy(target, x.size())
        .ints(x.rows(), x.columns(), pitch)
        .run(Grid.ofQuads(x.rows(), pitch));
  }
}
