/** The fast devices, and GPU kernels of one's own. */
module dev.stemma.kernels {
  requires transitive dev.stemma.tensor;
  requires org.slf4j;
  requires static jcublas;
  requires static jcuda;
  requires static jdk.incubator.vector;
  requires static jdk.management;

  exports dev.stemma.kernels;

  provides dev.stemma.tensor.ProcessGroup with
      dev.stemma.kernels.internal.collective.Mpi;
  provides dev.stemma.tensor.spi.DeviceProvider with
      dev.stemma.kernels.internal.cpu.CpuProvider,
      dev.stemma.kernels.internal.cuda.CudaProvider;
}
