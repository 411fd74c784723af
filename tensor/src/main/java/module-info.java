/** Tensors, scopes and devices. */
@SuppressWarnings("module") // The modules that it shares with are compiled after it.
module dev.stemma.tensor {
  requires static transitive org.jspecify;
  requires com.fasterxml.jackson.databind;
  requires org.slf4j;

  exports dev.stemma.tensor;
  exports dev.stemma.tensor.spi;
  exports dev.stemma.tensor.internal to
      dev.stemma.autograd,
      dev.stemma.kernels,
      dev.stemma.nn,
      dev.stemma.parser,
      dev.stemma.train,
      dev.stemma.transformer;
  exports dev.stemma.tensor.internal.files to
      dev.stemma.parser,
      dev.stemma.train,
      dev.stemma.transformer;
  exports dev.stemma.tensor.internal.reference to
      dev.stemma.kernels;
  exports dev.stemma.tensor.internal.storage to
      dev.stemma.parser,
      dev.stemma.transformer;

  opens dev.stemma.tensor.internal.files to
      com.fasterxml.jackson.databind;

  uses dev.stemma.tensor.ProcessGroup;
  uses dev.stemma.tensor.spi.DeviceProvider;
}
