package dev.stemma.cli.internal.serve;

import dev.stemma.parser.Parser;
import dev.stemma.tensor.DeviceOptions;
import java.nio.file.Path;

/** For tests that ask nothing of a model. */
final class TinyParser {
  static final Parser PARSER =
      Parser.load(
          Path.of("../parser/src/test/resources/format-1/model"),
          DeviceOptions.defaults().withName("reference"));

  private TinyParser() {}
}
