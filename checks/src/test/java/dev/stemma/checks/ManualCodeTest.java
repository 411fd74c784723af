package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stemma.checks.Page.Block;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each block of Java in the manual compiles, or is a true quotation. None is run. */
class ManualCodeTest {
  @Test
  void javaBlocksCompile(@TempDir Path classes) {
    List<JavaFileObject> sources = new ArrayList<>();
    Page.allBlocks()
        .filter(block -> block.language().equals("java") && block.source().isEmpty())
        .forEach(block -> sources.add(asClass("Block" + sources.size(), block)));
    DiagnosticCollector<JavaFileObject> faults = new DiagnosticCollector<>();
    List<String> options = List.of("-proc:none", "-d", classes.toString());

    boolean compiled =
        ToolProvider.getSystemJavaCompiler()
            .getTask(null, null, faults, options, null, sources)
            .call();

    assertThat(compiled).as("%s", faults.getDiagnostics()).isTrue();
  }

  @Test
  void quotationsAreInTheirFiles() {
    assertThat(Page.allBlocks().filter(block -> block.source().isPresent()))
        .isNotEmpty()
        .filteredOn(block -> !isQuotedTruly(block))
        .isEmpty();
  }

  private static boolean isQuotedTruly(Block block) {
    String passages =
        Stream.of(squeeze(block.text().split("\n", 2)[1]).split("//\\.\\.\\."))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*"));
    return Repository.find(block.source().orElseThrow()).stream()
        .anyMatch(file -> Pattern.compile(passages).matcher(squeeze(Repository.read(file))).find());
  }

  private static String squeeze(String code) {
    return code.replaceAll("\\s", "");
  }

  private static JavaFileObject asClass(String name, Block block) {
    String imports =
        Repository.publicPackages().keySet().stream()
            .map(p -> "import " + p + ".*;")
            .collect(Collectors.joining());
    String code =
        "import module java.base; %s class %s { Parser parser; Device device; void run() throws Exception {%n%s}}"
            .formatted(imports, name, block.text());
    return new SimpleJavaFileObject(
        URI.create("manual:/" + block.place()), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return code;
      }
    };
  }
}
