package dev.stemma.kernels.internal.cuda;

import dev.stemma.tensor.DeviceOptions.Precision;
import dev.stemma.tensor.ElementType;
import dev.stemma.tensor.RoundedCopies;
import dev.stemma.tensor.Scope;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.Backend;
import dev.stemma.tensor.spi.PackedMatrix;
import java.util.List;

/** Matrix products of tensors. In bf16 the operands are rounded first, and the sums stay fp32. */
record CudaProducts(Gpu gpu, CudaGemm gemm, boolean inBf16) {
  /** As {@link Backend#matmul}, and in bf16 if any of the three is. */
  void multiply(Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    boolean bf16 =
        inBf16
            || a.type() == ElementType.BF16
            || b.type() == ElementType.BF16
            || c.type() == ElementType.BF16;

    if (bf16) {
      rounded(a.size() > b.size() ? a : b); // Its copy may replace the other's, if that is a part.
    }
    Tensor left = bf16 ? rounded(a) : a;
    Tensor right = bf16 ? rounded(b) : b;
    int depth = transposeA ? a.rows() : a.columns();
    RoundedCopies.forget(c);
    gpu.queue().touch(left);
    gpu.queue().touch(right);
    gpu.queue().touch(c);
    gemm.multiply(
        operand(left, transposeA),
        operand(right, transposeB),
        new CudaGemm.Result(c.address(), c.type()),
        c.rows(),
        c.columns(),
        depth,
        add);
  }

  /** As {@link Backend#batchedMatmul}: one launch of our own kernel, whoever does the others. */
  void multiplyEach(
      Tensor a, boolean transposeA, Tensor b, boolean transposeB, Tensor c, boolean add) {
    if (inBf16) {
      rounded(a.size() > b.size() ? a : b);
    }
    Tensor left = inBf16 ? rounded(a) : a;
    Tensor right = inBf16 ? rounded(b) : b;
    RoundedCopies.forget(c);
    List.of(left, right, c).forEach(gpu.queue()::touch);
    new PtxGemm(gpu)
        .multiply(
            operand(left, transposeA),
            operand(right, transposeB),
            new CudaGemm.Result(c.address(), c.type()),
            c.size(-2),
            c.columns(),
            transposeA ? a.size(-2) : a.columns(),
            add,
            c.rows() / c.size(-2));
  }

  PackedMatrix pack(Scope scope, Tensor weight) {
    if (!inBf16) {
      return new PackedMatrix(Precision.FP32, weight.rows(), weight.columns(), weight);
    }
    Tensor packed =
        scope.allocate(ElementType.BF16, weight.rows(), Math.ceilDiv(weight.columns(), 8) * 8);
    return new PackedMatrix(Precision.BF16, weight.rows(), weight.columns(), round(weight, packed));
  }

  private static CudaGemm.Operand operand(Tensor x, boolean transposed) {
    return new CudaGemm.Operand(x.address(), x.type(), x.columns(), transposed);
  }

  private Tensor rounded(Tensor x) {
    Tensor copy = x.type() == ElementType.BF16 ? x : RoundedCopies.find(x);
    try {
      return copy == null ? round(x, RoundedCopies.renew(x)) : copy;
    } catch (RuntimeException e) {
      RoundedCopies.forget(x);
      throw e;
    }
  }

  private Tensor round(Tensor x, Tensor target) {
    gpu.launch(Kernel.ROUND_TO_BF16)
        .reads(x)
        .writes(target, 0, x.size())
        .ints(x.rows(), x.columns(), target.columns())
        .run(Grid.ofQuads(x.rows(), target.columns()));
    return target;
  }
}
