package dev.stemma.transformer.internal.tokenizer;

import dev.stemma.tensor.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The conventions that transformers builds round a vocabulary. */
enum Family {
  BERT,
  ROBERTA,
  XLM_ROBERTA,
  XLNET;

  /** The family of a tokenizer_class or a model_type, if it has one. */
  static @Nullable Family named(String name) {
    return switch (name.replaceFirst("Tokenizer(Fast)?$", "")) {
      case "Bert", "DistilBert", "Electra", "bert", "distilbert", "electra" -> BERT;
      case "Roberta", "roberta" -> ROBERTA;
      case "XLMRoberta", "xlm-roberta" -> XLM_ROBERTA;
      case "XLNet", "xlnet" -> XLNET;
      default -> null;
    };
  }

  /** The type of model that tokenizer.json has in this family. */
  String modelType() {
    return switch (this) {
      case BERT -> "WordPiece";
      case ROBERTA -> "BPE";
      case XLM_ROBERTA, XLNET -> "Unigram";
    };
  }

  static Family ofFiles(Path folder) {
    for (Family family : values()) {
      if (Files.exists(folder.resolve(family.fileName()))) {
        return family;
      }
    }
    throw noTokenizer(folder, "vocab.txt, vocab.json, sentencepiece.bpe.model or spiece.model");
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
      case BERT -> "vocab.txt";
      case ROBERTA -> "vocab.json";
      case XLM_ROBERTA -> "sentencepiece.bpe.model";
      case XLNET -> "spiece.model";
    };
  }

  /** The roles of the special pieces before a sequence. */
  List<String> prefix() {
    return switch (this) {
      case BERT, ROBERTA -> List.of("cls_token");
      case XLM_ROBERTA -> List.of("bos_token");
      case XLNET -> List.of();
    };
  }

  List<String> suffix() {
    return switch (this) {
      case BERT, ROBERTA -> List.of("sep_token");
      case XLM_ROBERTA -> List.of("eos_token");
      case XLNET -> List.of("sep_token", "cls_token");
    };
  }

  /** The usual special pieces, in the order of {@link TokenizerConfig#ROLES}; empty for none. */
  List<String> specials() {
    return switch (this) {
      case BERT -> List.of("", "", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]");
      case ROBERTA, XLM_ROBERTA ->
          List.of("<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>");
      case XLNET -> List.of("<s>", "</s>", "<unk>", "<sep>", "<pad>", "<cls>", "<mask>");
    };
  }
}
