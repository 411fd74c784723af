package dev.stemma.cli.internal.serve;

import dev.stemma.parser.internal.model.Decoding;

/** What one request wants parsed. */
record Job(ServedModel model, Decoding decoding, Source source) {}
