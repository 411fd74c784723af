package dev.stemma.transformer.internal.tokenizer;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A SentencePiece model file. */
final class SentencePieceModel {
  // The tags of sentencepiece_model.proto: a field's number, then three bits of wire type.
  private static final int PIECE = 1 << 3 | WIRETYPE_LENGTH_DELIMITED;
  private static final int TRAINER_SPEC = 2 << 3 | WIRETYPE_LENGTH_DELIMITED;
  private static final int NORMALIZER_SPEC = 3 << 3 | WIRETYPE_LENGTH_DELIMITED;

  private static final int PIECE_TEXT = 1 << 3 | WIRETYPE_LENGTH_DELIMITED;
  private static final int PIECE_SCORE = 2 << 3 | WIRETYPE_FIXED32;
  private static final int PIECE_TYPE = 3 << 3;
  private static final int CONTROL = 3;

  private static final int MODEL_TYPE = 3 << 3;
  private static final int WHITESPACE_AS_SUFFIX = 24 << 3;
  private static final int BYTE_FALLBACK = 35 << 3;
  private static final int UNKNOWN_ID = 40 << 3;
  private static final int UNIGRAM = 1;

  private static final int CHARSMAP = 2 << 3 | WIRETYPE_LENGTH_DELIMITED;
  private static final int ADD_DUMMY_PREFIX = 3 << 3;
  private static final int REMOVE_EXTRA_WHITESPACES = 4 << 3;
  private static final int ESCAPE_WHITESPACES = 5 << 3;

  private static final int MAX_MESSAGE_BYTES = 2 << 20;
  private static final String DAMAGED = "the file is cut short or is not a SentencePiece model";

  private final List<Unigram.Entry> entries = new ArrayList<>();
  private final List<String> controls = new ArrayList<>();
  private List<Normalizer> normalizers = List.of();
  private int unknownId;

  private SentencePieceModel() {}

  static SentencePieceModel read(Path file) throws IOException {
    new SentencePieceModel().scan(file, false); // Checks the limits in little memory.
    return new SentencePieceModel().scan(file, true);
  }

  private SentencePieceModel scan(Path file, boolean keep) throws IOException {
    int pieces = 0;
    long characters = 0;
    int trainerSpecs = 0;
    int normalizerSpecs = 0;
    try (InputStream bytes = Files.newInputStream(file)) {
      CodedInputStream in = CodedInputStream.newInstance(bytes);
      for (int tag; (tag = in.readTag()) != 0; ) {
        switch (tag) {
          case PIECE -> {
            characters += readPiece(message(in), keep);
            TokenizerFile.checkTable(++pieces, characters);
          }
          case TRAINER_SPEC -> {
            trainerSpecs++;
            readTrainer(message(in));
          }
          case NORMALIZER_SPEC -> {
            normalizerSpecs++;
            readNormalizer(message(in));
          }
          default -> in.skipField(tag); // Self-tests and denormalisation.
        }
      }
    } catch (InvalidProtocolBufferException e) {
      throw FileFault.damaged(DAMAGED);
    }
    // A file that is cut between two pieces is well formed, but lacks the specs that follow them.
    FileFault.unless(pieces > 0 && trainerSpecs == 1 && normalizerSpecs == 1, DAMAGED);
    return this;
  }

  private static CodedInputStream message(CodedInputStream in) throws IOException {
    int size = in.readRawVarint32();
    FileFault.unless(size <= MAX_MESSAGE_BYTES, DAMAGED);
    return CodedInputStream.newInstance(in.readRawBytes(size));
  }

  /** Returns the piece's length. */
  private int readPiece(CodedInputStream piece, boolean keep) throws IOException {
    String text = "";
    float score = 0;
    boolean control = false;
    for (int tag; (tag = piece.readTag()) != 0; ) {
      switch (tag) {
        // The library's strict decoder would make the JVM warn of sun.misc.Unsafe.
        case PIECE_TEXT ->
            text = UTF_8.newDecoder().decode(ByteBuffer.wrap(piece.readByteArray())).toString();
        case PIECE_SCORE -> score = piece.readFloat();
        case PIECE_TYPE -> control = piece.readEnum() == CONTROL;
        default -> piece.skipField(tag);
      }
    }
    if (text.length() > Vocabulary.MAX_PIECE_LENGTH) {
      throw FileFault.tooLarge("a piece", Vocabulary.MAX_PIECE_LENGTH, "characters");
    }
    if (keep) {
      entries.add(new Unigram.Entry(text, score));
      if (control) {
        controls.add(text);
      }
    }
    return text.length();
  }

  private void readTrainer(CodedInputStream spec) throws IOException {
    for (int tag; (tag = spec.readTag()) != 0; ) {
      switch (tag) {
        case MODEL_TYPE -> require(spec, UNIGRAM, "a model_type other than unigram");
        case WHITESPACE_AS_SUFFIX -> require(spec, 0, "treat_whitespace_as_suffix");
        case BYTE_FALLBACK -> require(spec, 0, "byte_fallback");
        case UNKNOWN_ID -> unknownId = spec.readInt32();
        default -> spec.skipField(tag); // How it was trained.
      }
    }
  }

  private void readNormalizer(CodedInputStream spec) throws IOException {
    for (int tag; (tag = spec.readTag()) != 0; ) {
      switch (tag) {
        case CHARSMAP -> {
          byte[] charsMap = spec.readByteArray();
          normalizers = charsMap.length == 0 ? List.of() : List.of(new Precompiled(charsMap));
        }
        case ADD_DUMMY_PREFIX -> require(spec, 1, "add_dummy_prefix=false");
        case REMOVE_EXTRA_WHITESPACES -> require(spec, 1, "remove_extra_whitespaces=false");
        case ESCAPE_WHITESPACES -> require(spec, 1, "escape_whitespaces=false");
        default -> spec.skipField(tag); // The name and the source of the charsmap.
      }
    }
  }

  private static void require(CodedInputStream option, int value, String otherwise)
      throws IOException {
    if (option.readInt32() != value) {
      throw FileFault.unsupported(otherwise, "a unigram model and SentencePiece's default there");
    }
  }

  List<Unigram.Entry> entries() {
    return entries;
  }

  /** The pieces that are signals and not text. */
  List<String> controls() {
    return controls;
  }

  /** The precompiled normalisation, if there is one. */
  List<Normalizer> normalizers() {
    return normalizers;
  }

  int unknownId() {
    return unknownId;
  }
}
