package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The conventions that transformers builds round a vocabulary. */
enum Family {
  BERT,
  MPNET,
  ROBERTA,
  XLM_ROBERTA,
  XLNET;

  /** The family of a tokenizer_class or a model_type, if it has one. */
  static @Nullable Family named(String name) {
    return switch (name.replaceFirst("Tokenizer(Fast)?$", "")) {
      case "Bert", "DistilBert", "Electra", "bert", "distilbert", "electra" -> BERT;
      case "MPNet", "mpnet" -> MPNET;
      case "Roberta", "roberta" -> ROBERTA;
      case "XLMRoberta", "xlm-roberta" -> XLM_ROBERTA;
      case "XLNet", "xlnet" -> XLNET;
      default -> null;
    };
  }

  /** The type of model that tokenizer.json has in this family. */
  String modelType() {
    return switch (this) {
      case BERT, MPNET -> "WordPiece";
      case ROBERTA -> "BPE";
      case XLM_ROBERTA, XLNET -> "Unigram";
    };
  }

  static Family ofFiles(Path folder) {
    for (Family family : values()) {
      Path file = folder.resolve(family.fileName());
      if (Files.exists(file)) {
        return family == BERT ? TokenizerFile.read(file, () -> ofWordPieces(file)) : family;
      }
    }
    throw noTokenizer(folder, "vocab.txt, vocab.json, sentencepiece.bpe.model or spiece.model");
  }

  /** MPNet's list is BERT's, after four pieces of RoBERTa's. */
  private static Family ofWordPieces(Path file) throws IOException {
    List<String> pieces = new ArrayList<>();
    LineFile.read(file, pieces::add);
    return pieces.indexOf("<s>") == 0 ? MPNET : BERT;
  }

  Path vocabularyFile(Path folder) {
    Path file = folder.resolve(fileName());
    if (!Files.exists(file)) {
      throw noTokenizer(folder, fileName());
    }
    return file;
  }

  private static InvalidInputException noTokenizer(Path folder, String names) {
    return new InvalidInputException(
        folder
            + ": there is no tokenizer.json and no "
            + names
            + ". Name a checkpoint's folder, with its tokenizer's files in it.");
  }

  private String fileName() {
    return switch (this) {
      case BERT, MPNET -> "vocab.txt";
      case ROBERTA -> "vocab.json";
      case XLM_ROBERTA -> "sentencepiece.bpe.model";
      case XLNET -> "spiece.model";
    };
  }

  /** The special pieces round one text and round two, by their roles. */
  Template template(ToIntFunction<String> idOfRole, Template.Trim trim) {
    List<String> forms =
        switch (this) {
          case BERT -> List.of("cls A sep", "cls A sep B:1 sep:1");
          case MPNET, ROBERTA -> List.of("cls A sep", "cls A sep sep B sep");
          case XLM_ROBERTA -> List.of("bos A eos", "bos A eos eos B eos");
          case XLNET -> List.of("A sep cls:2", "A sep B:1 sep:1 cls:2");
        };
    return Template.of(
        forms.get(0), forms.get(1), role -> idOfRole.applyAsInt(role + "_token"), trim);
  }

  /** The usual special pieces, in the order of {@link TokenizerConfig#ROLES}; empty for none. */
  List<String> specials() {
    return switch (this) {
      case BERT -> List.of("", "", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]");
      case MPNET -> List.of("<s>", "</s>", "[UNK]", "</s>", "<pad>", "<s>", "<mask>");
      case ROBERTA, XLM_ROBERTA ->
          List.of("<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>");
      case XLNET -> List.of("<s>", "</s>", "<unk>", "<sep>", "<pad>", "<cls>", "<mask>");
    };
  }
}
