/** The dependency parser. It is open because Jackson binds its settings to records. */
@SuppressWarnings({
  "module",
  "requires-automatic"
}) // The modules that it shares with are compiled after it.
open module dev.stemma.parser {
  requires transitive dev.stemma.tensor;
  requires com.fasterxml.jackson.databind;
  requires dev.stemma.transformer;
  requires it.unimi.dsi.fastutil.core;
  requires org.apache.commons.compress;
  requires org.apache.commons.csv;
  requires org.apache.commons.io;
  requires org.slf4j;
  requires org.tukaani.xz;
  requires re2j;

  exports dev.stemma.parser;
  exports dev.stemma.parser.score;
  exports dev.stemma.parser.search;
  exports dev.stemma.parser.internal to
      dev.stemma.train;
  exports dev.stemma.parser.internal.graph to
      dev.stemma.train;
  exports dev.stemma.parser.internal.io to
      dev.stemma.train;
  exports dev.stemma.parser.internal.model to
      dev.stemma.train;
  exports dev.stemma.parser.internal.output to
      dev.stemma.train;
  exports dev.stemma.parser.internal.precision to
      dev.stemma.train;
  exports dev.stemma.parser.internal.language to
      dev.stemma.train;
  exports dev.stemma.parser.internal.segment to
      dev.stemma.train;
  exports dev.stemma.parser.internal.store to
      dev.stemma.train;
  exports dev.stemma.parser.internal.tags to
      dev.stemma.train;
  exports dev.stemma.parser.internal.ud to
      dev.stemma.train;
}
