package dev.stemma.examples;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.stemma.autograd.Activation;
import dev.stemma.autograd.Elementwise;
import dev.stemma.autograd.Step;
import dev.stemma.kernels.PtxKernel;
import dev.stemma.tensor.Device;
import dev.stemma.tensor.Tensor;
import dev.stemma.tensor.spi.HostBackend;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * An operation of one's own, log(1 + exp(x)), with its backward pass, its CPU kernel and its GPU
 * kernel. Both compute max(x, 0) + log(1 + exp(-|x|)), which cannot overflow.
 */
final class Softplus {
  private static final int THREADS = 256;

  /** A thread for each element. The hardware's exponential and logarithm have the base 2. */
  static final PtxKernel KERNEL =
      new PtxKernel(
          """
          .version 7.0
          .target sm_70
          .address_size 64

          .visible .entry softplus(.param .u64 x, .param .u64 y, .param .u32 size)
          {
            .reg .pred %idle, %positive;
            .reg .b32 %size, %block, %threads, %thread, %i;
            .reg .b64 %x, %y;
            .reg .f32 %value, %result;

            mov.u32 %block, %ctaid.x;
            mov.u32 %threads, %ntid.x;
            mov.u32 %thread, %tid.x;
            mad.lo.s32 %i, %block, %threads, %thread;
            ld.param.u32 %size, [size];
            setp.ge.s32 %idle, %i, %size;  // The last block may reach past the end.
            @%idle ret;

            ld.param.u64 %x, [x];
            mad.wide.s32 %x, %i, 4, %x;
            ld.global.f32 %value, [%x];

            abs.f32 %result, %value;
            mul.f32 %result, %result, -1.4426950409;
            ex2.approx.f32 %result, %result;
            add.f32 %result, %result, 1.0;
            lg2.approx.f32 %result, %result;
            mul.f32 %result, %result, 0.6931471806;
            setp.gt.f32 %positive, %value, 0.0;
            @%positive add.f32 %result, %result, %value;

            ld.param.u64 %y, [y];
            mad.wide.s32 %y, %i, 4, %y;
            st.global.f32 [%y], %result;
            ret;
          }
          """,
          "softplus");

  private Softplus() {}

  public static void main(String[] arguments) {
    try (Device device = Device.open();
        Step step = Step.inference(device)) {
      Tensor x = step.scope().of(new float[] {-100, -2, 0, 0.5f, 3}, 5);
      System.out.println(
          "On " + device.name() + ": " + Arrays.toString(softplus(step, x).toArray()));
      dev.stemma.autograd.GradientCheck.verify((s, inputs) -> softplus(s, inputs[0]), x);
      System.out.println("Its gradient is right.");
    }
  }

  /** The tape does not see a kernel, so it is told the slope, which is the sigmoid. */
  static Tensor softplus(Step step, Tensor x) {
    Tensor y = step.scope().empty(x.shape());
    int size = Math.toIntExact(x.size());
    if (y.device() instanceof HostBackend cpu) {
      onCpu(cpu, x.segment(), y.segment(), size);
    } else {
      KERNEL.launch(y.device(), Math.ceilDiv(size, THREADS), THREADS, x, y, size);
    }
    return step.record(
        y,
        x,
        dY -> Elementwise.multiply(step, dY, Elementwise.activate(step, x, Activation.SIGMOID)));
  }

  /** Each of the device's threads takes ranges of the elements. */
  private static void onCpu(HostBackend cpu, MemorySegment x, MemorySegment y, int size) {
    cpu.parallelFor(
        size,
        1,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            float value = x.getAtIndex(JAVA_FLOAT, i);
            double result = Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));
            y.setAtIndex(JAVA_FLOAT, i, (float) result);
          }
        });
  }
}
