/** Published encoders and their tokenizers. */
@SuppressWarnings("module") // The modules that it shares with are compiled after it.
module dev.stemma.transformer {
  requires transitive dev.stemma.nn;
  requires com.fasterxml.jackson.databind;
  requires com.google.protobuf;
  requires it.unimi.dsi.fastutil.core;
  requires org.apache.commons.compress;
  requires org.slf4j;

  exports dev.stemma.transformer;
  exports dev.stemma.transformer.task;
  exports dev.stemma.transformer.internal.hub to
      dev.stemma.parser,
      dev.stemma.train;

  uses dev.stemma.transformer.Architecture;

  opens dev.stemma.transformer.internal.tokenizer to
      com.fasterxml.jackson.databind;
}
