/** Layers, parameters and optimisers. */
module dev.stemma.nn {
  requires transitive dev.stemma.autograd;
  requires commons.math3;

  exports dev.stemma.nn;
}
