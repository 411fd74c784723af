package dev.stemma.checks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A page of the manual. {@code docs/contributing/checks.md} gives the tests' conventions.
 *
 * @param prose all but the blocks
 */
record Page(Path file, String prose, List<Block> blocks) {
  /** A fenced block, or one that is indented and follows an empty line. */
  private static final Pattern BLOCK =
      Pattern.compile("(?m)^```(\\w*)\n((?:.*\n)*?)```$|(?<=\n\n)((?: {4}.*\n)+)");

  static final List<Page> ALL =
      Repository.FILES.stream()
          .filter(
              file -> Repository.name(file).matches("README\\.md|docs/(contributing/)?[^/]+\\.md"))
          .map(Page::read)
          .toList();

  /**
   * Some code.
   *
   * @param place the page and the line
   * @param language empty if none is named
   */
  record Block(String place, String language, String text) {
    private static final Pattern QUOTED_FILE = Pattern.compile("// ([\\w/]+\\.(?:java|ptx))\n");

    /** The file that its first line says that it is quoted from. */
    Optional<String> source() {
      Matcher first = QUOTED_FILE.matcher(text);
      return first.lookingAt() ? Optional.of(first.group(1)) : Optional.empty();
    }
  }

  static Page read(Path file) {
    String text = Repository.read(file);
    List<Block> blocks = new ArrayList<>();
    Matcher block = BLOCK.matcher(text);
    while (block.find()) {
      String place =
          Repository.name(file) + ":" + (text.substring(0, block.start()).lines().count() + 1);
      blocks.add(
          block.group(3) == null
              ? new Block(place, block.group(1), block.group(2))
              : new Block(place, "", block.group(3)));
    }
    return new Page(file, block.replaceAll(""), blocks);
  }

  static Stream<Block> allBlocks() {
    return ALL.stream().flatMap(page -> page.blocks().stream());
  }

  /** The first group of each match in the prose. */
  Stream<String> find(String regex) {
    return Pattern.compile(regex).matcher(prose).results().map(match -> match.group(1));
  }

  /** The headings, as GitHub spells them in links. */
  List<String> anchors() {
    return find("(?m)^#+ (.*)")
        .map(
            heading ->
                heading
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-'))
        .toList();
  }
}
