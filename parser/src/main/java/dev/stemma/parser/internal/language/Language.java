package dev.stemma.parser.internal.language;

import dev.stemma.parser.Sentence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The language of a text.
 *
 * @param nearest the code of the nearest language that a model has learnt
 * @param learnt whether the text is in that one
 */
public record Language(String nearest, boolean learnt) {
  /** The key of the comment that names a sentence's language. */
  public static final String COMMENT = "lang";

  /** ISO 639's code for a language that cannot be named. */
  public static final String UNDETERMINED = "und";

  private static final Pattern CODE = Pattern.compile("[a-z]{2,3}");

  /** For a model that tells no languages apart. */
  public static final Language ANY = new Language("", true);

  public static final Language ENGLISH = new Language("en", true);

  /** The one that a sentence's comment names. */
  public static Optional<Language> of(Sentence sentence) {
    return sentence
        .comment(COMMENT)
        .filter(CODE.asMatchPredicate())
        .map(code -> new Language(code, !code.equals(UNDETERMINED)));
  }

  public String code() {
    return learnt ? nearest : UNDETERMINED;
  }

  /** Puts the comment before the text's. English gets none, and a sentence keeps its own. */
  public Sentence mark(Sentence sentence) {
    if (equals(ANY) || equals(ENGLISH) || sentence.comment(COMMENT).isPresent()) {
      return sentence;
    }
    List<String> comments = new ArrayList<>(sentence.comments());
    boolean textIsLast = !comments.isEmpty() && comments.getLast().startsWith("# text =");
    comments.add(comments.size() - (textIsLast ? 1 : 0), "# " + COMMENT + " = " + code());
    return new Sentence(
        comments, sentence.words(), sentence.multiwordTokens(), sentence.emptyNodes());
  }
}
