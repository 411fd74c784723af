package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** Everything outside the internal packages is a promise, so no change to it may go unnoticed. */
class PublicApiTest {
  private static final Path LISTING = Repository.ROOT.resolve("docs/api.txt");
  private static final String UPDATE = "bin/test -Dtest=PublicApiTest -Dapi.update";
  private static final List<String> API = ApiListing.of(Repository.publicPackages().keySet());

  @Test
  void isAsListed() throws IOException {
    List<String> lines =
        new ArrayList<>(List.of("# Stemma's public API. To update this file: " + UPDATE));
    lines.addAll(API);
    if (Boolean.getBoolean("api.update")) {
      Files.write(LISTING, lines);
    }
    List<String> listed = Files.readAllLines(LISTING);

    assertThat(lines)
        .withFailMessage(
            """
            The public API differs from docs/api.txt.

            Gone or changed. Each is a break, unless a type only gained a parent or a last enum constant:
            %s
            New. Each is a promise for good, and an abstract method in an old type breaks whoever implements that:
            %s
            If this is meant, run: %s""",
            missing(listed, lines), missing(lines, listed), UPDATE)
        .isEqualTo(listed);
  }

  @Test
  void mentionsNoInternalType() {
    assertThat(API).isNotEmpty().filteredOn(line -> line.contains(".internal.")).isEmpty();
  }

  @Test
  void hasJavadocThroughout() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    List<Path> sources =
        Repository.publicPackages().values().stream().flatMap(List::stream).toList();
    List<String> bare = new ArrayList<>();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
      for (CompilationUnitTree unit : task.parse()) {
        for (Tree type : unit.getTypeDecls()) {
          findBare(
              Trees.instance(task),
              new TreePath(new TreePath(unit), type),
              unit.getPackageName(),
              bare);
        }
      }
    }

    assertThat(bare).as("public, but with no Javadoc").isEmpty();
  }

  private static void findBare(Trees trees, TreePath path, Object owner, List<String> bare) {
    record Declared(CharSequence name, ModifiersTree modifiers, List<? extends Tree> members) {}
    Declared declared =
        switch (path.getLeaf()) {
          case ClassTree type ->
              new Declared(type.getSimpleName(), type.getModifiers(), type.getMembers());
          case MethodTree method ->
              new Declared(method.getName(), method.getModifiers(), List.of());
          case VariableTree field -> new Declared(field.getName(), field.getModifiers(), List.of());
          default -> null;
        };
    if (declared == null || !isVisible(declared.modifiers(), path.getParentPath().getLeaf())) {
      return;
    }
    String name = owner + "." + declared.name();
    if (trees.getDocComment(path) == null
        && !declared.modifiers().toString().contains("@Override")) {
      bare.add(name);
    }
    declared.members().forEach(member -> findBare(trees, new TreePath(path, member), name, bare));
  }

  private static boolean isVisible(ModifiersTree modifiers, Tree owner) {
    Set<Modifier> flags = modifiers.getFlags();
    return owner.getKind() == Tree.Kind.INTERFACE
        ? !flags.contains(Modifier.PRIVATE)
        : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
  }

  private static String missing(List<String> lines, List<String> from) {
    return lines.stream()
        .filter(line -> !from.contains(line))
        .map(line -> "  " + line.strip() + "\n")
        .collect(Collectors.joining());
  }
}
