// Training. It is open because Jackson binds its settings to records.
open module dev.stemma.train {
  requires transitive dev.stemma.parser;
  requires transitive dev.stemma.nn;
  requires com.fasterxml.jackson.databind;
  requires commons.math3;
  requires transitive dev.stemma.transformer;
  requires it.unimi.dsi.fastutil.core;
  requires org.slf4j;

  exports dev.stemma.train;
}
