/** The tape and the differentiable operations. */
module dev.stemma.autograd {
  requires transitive dev.stemma.tensor;

  exports dev.stemma.autograd;
}
