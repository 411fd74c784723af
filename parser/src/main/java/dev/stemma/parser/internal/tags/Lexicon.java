package dev.stemma.parser.internal.tags;

import dev.stemma.parser.Sentence;
import dev.stemma.parser.Word;
import dev.stemma.parser.internal.language.Language;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The words that a model knows, as sorted lines that are searched where they lie, so that loading
 * builds no index. Tabs part the fields, and the UPOS {@code _} stands for any.
 *
 * <pre>
 * buy     VERB                     a lemma
 * bought  VERB  buy                a form and its lemma
 * french  ADJ         French       a lemma's capitals, if it always has the same
 *         VERB  VBD  Tense=Past    tags under which a form is seldom its own lemma
 * </pre>
 *
 * <p>In a model of several languages, two tabs, a language's code and a tab come before its lines.
 *
 * @param prefix of the language whose lines are searched too
 * @param remembered the last searches
 */
public record Lexicon(List<String> lines, String prefix, Memo<List<String>> remembered) {

  private static final int LONGEST_REMEMBERED = 100;

  public Lexicon(List<String> lines) {
    this(lines, "", new Memo<>(LONGEST_REMEMBERED));
  }

  public static final Lexicon EMPTY = new Lexicon(List.of());

  /** A line of a user's dictionary. */
  public record Entry(String form, String lemma, String upos) {}

  /**
   * What is listed for a word with one UPOS, or else with any.
   *
   * @param lemmas of the word as a form
   * @param spellings of the word as a lemma, if it has capitals
   */
  record Entries(boolean isLemma, List<String> lemmas, List<String> spellings) {
    String spelt(String lemma) {
      return spellings.size() == 1 ? spellings.getFirst() : lemma;
    }
  }

  /** The words of a treebank, and of a dictionary where the treebank does not inflect them. */
  public static Lexicon of(List<Sentence> treebank, List<Entry> dictionary) {
    Map<String, List<Sentence>> byLanguage =
        treebank.stream().collect(Collectors.groupingBy(Lexicon::prefixOf));
    if (byLanguage.size() < 2) {
      return new Lexicon(lines(treebank, dictionary));
    }
    Set<String> lines = new TreeSet<>(lines(List.of(), dictionary));
    byLanguage.forEach(
        (prefix, own) -> lines(own, List.of()).forEach(line -> lines.add(prefix + line)));
    return new Lexicon(List.copyOf(lines));
  }

  /** The words of this sentence's language. */
  public Lexicon forSentence(Sentence sentence) {
    return lines.isEmpty() || !lines.getFirst().startsWith("\t\t")
        ? this
        : new Lexicon(lines, prefixOf(sentence), remembered);
  }

  private static String prefixOf(Sentence sentence) {
    return "\t\t" + Language.of(sentence).orElse(Language.ENGLISH).code() + "\t";
  }

  private static List<String> lines(List<Sentence> treebank, List<Entry> dictionary) {
    List<Word> words = treebank.stream().flatMap(Lexicon::wholeWords).toList();
    Map<Tags, Integer> inflectedLead = new HashMap<>();
    words.forEach(w -> inflectedLead.merge(Tags.of(w), isOwnLemma(w) ? -1 : 1, Integer::sum));

    Set<String> lines = new TreeSet<>();
    Set<String> inflected = new HashSet<>();
    for (Word word : words) {
      String key = key(word.form(), word.upos());
      lines.add(key(word.lemma(), word.upos()));
      if (isTypesetMark(word.form())) {
        lines.add(word.form() + "\t" + word.upos() + "\t" + word.lemma());
      } else if (inflectedLead.getOrDefault(Tags.of(word), 0) > 0) {
        lines.add(line(Tags.of(word)));
        lines.add(key + "\t" + Typography.fold(word.lemma()));
        inflected.add(key);
      } else if (!isOwnLemma(word)) {
        lines.add(key + "\t" + Typography.fold(word.lemma()));
      }
    }
    words.stream()
        .collect(
            Collectors.groupingBy(
                word -> key(word.lemma(), word.upos()),
                Collectors.mapping(word -> Typography.fold(word.lemma()), Collectors.toSet())))
        .forEach(
            (key, spellings) -> {
              String only = spellings.iterator().next();
              if (spellings.size() == 1 && !key.startsWith(only)) {
                lines.add(key + "\t\t" + only);
              }
            });
    for (Entry entry : dictionary) {
      String key = key(entry.form, entry.upos);
      lines.add(key(entry.lemma, entry.upos));
      if (!entry.form.equals(entry.lemma) && !inflected.contains(key)) {
        lines.add(key + "\t" + Typography.fold(entry.lemma));
      }
    }
    return List.copyOf(lines);
  }

  /** A few new sentences do not give their capitals to a lemma that the old lexicon knows. */
  public Lexicon union(Lexicon old) {
    Stream<String> own =
        lines.stream()
            .filter(
                line -> {
                  int capitals = line.lastIndexOf("\t\t");
                  return capitals <= 0
                      || Collections.binarySearch(old.lines, line.substring(0, capitals)) < 0;
                });
    return new Lexicon(Stream.concat(own, old.lines.stream()).sorted().distinct().toList());
  }

  /** Knowing "star" is knowing "co-star". */
  boolean isLemma(String word, String upos) {
    int hyphen = word.lastIndexOf('-');
    return entries(word, upos).isLemma
        || (hyphen > 0 && hyphen + 1 < word.length() && isLemma(word.substring(hyphen + 1), upos));
  }

  boolean inflects(Tags tags) {
    return after(line(tags)).contains("");
  }

  /** Whatever the XPOS, which is chosen apart and may be one that never had these features. */
  boolean inflectsWithAnyXpos(Tags tags) {
    return !tags.features().equals(Tags.ABSENT)
        && after("\t" + tags.upos() + "\t").stream()
            .anyMatch(rest -> rest.endsWith("\t" + tags.features()));
  }

  /** The lemmas that are listed for a form. */
  List<String> lemmas(String form, String upos) {
    if (isTypesetMark(form)) {
      // Folding hides which of « and » it was, and treebanks differ on whether lemmas are folded.
      List<String> ofMark = after(form + "\t" + upos + "\t");
      if (!ofMark.isEmpty()) {
        return ofMark;
      }
    }
    return entries(form, upos).lemmas;
  }

  /** One search finds all the lines of a word. */
  Entries entries(String word, String upos) {
    boolean isLemma = false;
    List<String> lemmas = new ArrayList<>();
    List<String> underAny = new ArrayList<>();
    List<String> spellings = new ArrayList<>();
    for (String rest : after(key(word, ""))) {
      int tab = rest.indexOf('\t');
      int end = tab < 0 ? rest.length() : tab;
      boolean own = end == upos.length() && rest.startsWith(upos);
      if (own || (end == 1 && rest.startsWith(Tags.ABSENT))) {
        if (tab < 0) {
          isLemma = true;
        } else if (rest.startsWith("\t", tab + 1)) {
          spellings.add(rest.substring(tab + 2));
        } else {
          (own ? lemmas : underAny).add(rest.substring(tab + 1));
        }
      }
    }
    return new Entries(isLemma, lemmas.isEmpty() ? underAny : lemmas, spellings);
  }

  /** The rest of each line that starts so. */
  private List<String> after(String start) {
    return remembered.get(
        prefix.isEmpty() ? start : prefix + start,
        key -> {
          List<String> rests = new ArrayList<>();
          addRests(start, rests);
          if (!prefix.isEmpty()) {
            addRests(key, rests);
          }
          return List.copyOf(rests);
        });
  }

  private void addRests(String start, List<String> rests) {
    int found = Collections.binarySearch(lines, start);
    for (int i = found < 0 ? -found - 1 : found;
        i < lines.size() && lines.get(i).startsWith(start);
        i++) {
      rests.add(lines.get(i).substring(start.length()));
    }
  }

  /** The first part of a wrongly split word has the lemma of the whole. */
  private static Stream<Word> wholeWords(Sentence sentence) {
    List<Integer> split =
        sentence.words().stream()
            .filter(w -> w.relation().equals("goeswith"))
            .map(Word::head)
            .toList();
    return TagColumn.withLemmas(sentence).stream().filter(word -> !split.contains(word.id()));
  }

  private static boolean isTypesetMark(String form) {
    return !Typography.fold(form).equals(form)
        && form.chars().noneMatch(Character::isLetterOrDigit);
  }

  private static boolean isOwnLemma(Word word) {
    return Typography.fold(word.form()).equalsIgnoreCase(Typography.fold(word.lemma()));
  }

  private static String key(String word, String upos) {
    return Typography.fold(word).toLowerCase(Locale.ROOT) + "\t" + upos;
  }

  private static String line(Tags tags) {
    return String.join("\t", "", tags.upos(), tags.xpos(), tags.features());
  }
}
