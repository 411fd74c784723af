package dev.stemma.train.internal;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code training.json}: how a model was made, and the step whose weights it has. */
record Provenance(
    Map<String, String> settings,
    @JsonSetter(nulls = Nulls.SET) @Nullable String encoderCommit,
    @JsonSetter(nulls = Nulls.SET) @Nullable Optimization optimization,
    long step) {
  static final String FILE = "training.json";

  Provenance at(long other) {
    return new Provenance(settings, encoderCommit, optimization, other);
  }
}
