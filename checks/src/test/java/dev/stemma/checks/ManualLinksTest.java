package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the manual points to exists. */
class ManualLinksTest {
  @Test
  void relativeLinksAndTheirAnchorsResolve() {
    List<String> broken = new ArrayList<>();
    for (Page page : Page.ALL) {
      Stream.concat(page.find("\\]\\(([^)]+)\\)"), page.find("(?m)^\\[[^]]+\\]: (.+)"))
          .filter(link -> !link.matches("[a-z]+:.*") && !resolves(page, link))
          .forEach(link -> broken.add(Repository.name(page.file()) + ": " + link));
    }

    assertThat(Page.ALL).isNotEmpty();
    assertThat(broken).isEmpty();
  }

  @Test
  void theTourNamesOnlyClassesMembersAndFilesThatExist() {
    Page tour = Page.read(Repository.ROOT.resolve("docs/tour.md"));

    assertThat(tour.find("`(?!Cats`)([A-Z]\\w*[a-z]\\w*(\\.\\w+)?|\\w+\\.ptx)`"))
        .isNotEmpty()
        .filteredOn(name -> !exists(name))
        .isEmpty();
    assertThat(tour.find("(\\[`[\\w.]+`\\])[^(:]"))
        .isSubsetOf(tour.find("(?m)^(\\[.+\\]): ").toList());
  }

  private static boolean resolves(Page from, String link) {
    String[] parts = link.split("#", 2);
    Path target = parts[0].isEmpty() ? from.file() : from.file().resolveSibling(parts[0]);
    return Files.exists(target)
        && (parts.length == 1 || Page.read(target).anchors().contains(parts[1]));
  }

  private static boolean exists(String name) {
    String[] parts = name.split("\\.", 2);
    Pattern member = Pattern.compile(parts.length == 1 ? "" : "[\\w>\\]] " + parts[1] + "\\(");
    return !Repository.find(name).isEmpty()
        || Repository.find(parts[0] + ".java").stream()
            .anyMatch(file -> member.matcher(Repository.read(file)).find());
  }
}
