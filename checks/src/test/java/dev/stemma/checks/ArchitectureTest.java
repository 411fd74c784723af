package dev.stemma.checks;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules that hold the modules apart. */
class ArchitectureTest {
  /** Each may use those before it. */
  private static final List<String> STACK =
      List.of("tensor", "autograd", "nn", "transformer", "parser", "train");

  private static final String PROGRAMS =
      "dev\\.stemma\\.(cli|bench|examples|spark\\.ParseJob|spark\\.internal\\.job)\\b.*";

  private static final Pattern TEST_CLASS = Pattern.compile(".*/test(-classes)?/dev/stemma/.*");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.matches(TEST_CLASS))
          .importPackages("dev.stemma");

  @Test
  void everyClassBelongsToAModule() {
    Stream<String> modules =
        Stream.concat(
            STACK.stream(),
            Stream.of("kernels", "cli", "spark", "bench", "examples", "langchain4j", "springai"));

    classes().should().resideInAnyPackage(packages(modules.toArray(String[]::new))).check(CLASSES);
  }

  @Test
  void theLibraryDependsOnlyDownwards() {
    for (int i = 0; i < STACK.size(); i++) {
      mayUseOnly(STACK.get(i), STACK.subList(0, i));
    }
    mayUseOnly("kernels", List.of("tensor"));
  }

  @Test
  void theProgramsDoNotUseEachOther() {
    List<String> library = Stream.concat(STACK.stream(), Stream.of("kernels")).toList();

    mayUseOnly("cli", library);
    mayUseOnly("bench", library);
    mayUseOnly("langchain4j", STACK.subList(0, STACK.indexOf("parser")));
    mayUseOnly("springai", STACK.subList(0, STACK.indexOf("parser")));
    mayUseOnly("spark", STACK.subList(0, STACK.indexOf("train")));
  }

  @Test
  void theExamplesUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("examples"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.stemma..internal..")
        .check(CLASSES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cli", "spark", "langchain4j", "springai"})
  void theCommandsSeeOnlyWhatUsersSee(String module) {
    noClasses()
        .that()
        .resideInAnyPackage(packages(module))
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.stemma..internal..")
                .and(resideOutsideOfPackages(packages(module))))
        .check(CLASSES);
  }

  /** It may use the listener, though that names a parser's tasks. */
  @Test
  void theTrainingLoopKnowsNothingOfParsing() {
    String loop =
        "dev\\.stemma\\.train\\.(TrainingLoop|Batches|Loss|Phase|DivergedException|internal\\.(loop|report))\\b.*";
    noClasses()
        .that()
        .haveNameMatching(loop)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(packages("transformer", "parser", "train"))
                .and(
                    describe(
                        "are no part of the loop",
                        used ->
                            !used.getBaseComponentType()
                                .getName()
                                .matches(loop + "|.*\\.TrainingListener\\b.*"))))
        .check(CLASSES);
  }

  @Test
  void readersRunNoNetwork() {
    noClasses()
        .that()
        .resideInAPackage("dev.stemma.parser.internal.io..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.model..", "..internal.segment..", "dev.stemma.nn..")
        .check(CLASSES);
  }

  /** The JVM's flags, Docker's and Slurm's are not ours. */
  @ParameterizedTest
  @ValueSource(strings = {"tensor", "kernels", "autograd", "nn", "transformer", "parser", "train"})
  void noLibraryMessageNamesAFlag(String module) throws IOException {
    Pattern flag =
        Pattern.compile("\"[^\"\n]*(?<![\\w-])--(?!add-modules|enable-native|gpus|gres)[a-z].*");
    try (Stream<Path> files = Files.walk(Repository.ROOT.resolve(module + "/src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(flag.matcher(Files.readString(file)).results().map(MatchResult::group))
            .as(file.toString())
            .isEmpty();
      }
    }
  }

  @Test
  void onlyKernelsUseTheVectorApi() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("kernels", "bench.limits", "bench.ladder"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jdk.incubator.vector..")
        .check(CLASSES);
  }

  @Test
  void onlyKernelsUseJCuda() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("kernels"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jcuda..")
        .check(CLASSES);
  }

  @Test
  void onlyItsOwnModuleUsesSpark() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("spark"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark..")
        .check(CLASSES);
  }

  @Test
  void theLibraryNeverPrints() {
    noClasses()
        .that()
        .haveNameNotMatching(PROGRAMS)
        .should(ACCESS_STANDARD_STREAMS)
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(IO.class, Console.class, FileDescriptor.class)
        .check(CLASSES);
  }

  @Test
  void theLibraryNeverExits() {
    Set<String> exits =
        Set.of(
            "java.lang.System.exit(int)",
            "java.lang.Runtime.exit(int)",
            "java.lang.Runtime.halt(int)");

    noClasses()
        .that()
        .haveNameNotMatching(PROGRAMS)
        .should()
        .accessTargetWhere(
            describe("it exits", use -> exits.contains(use.getTarget().getFullName())))
        .check(CLASSES);
  }

  private static void mayUseOnly(String module, List<String> others) {
    Set<String> allowed = new HashSet<>(others);
    allowed.add(module);
    noClasses()
        .that()
        .resideInAnyPackage(packages(module))
        .should()
        .dependOnClassesThat(
            describe(
                "are in a module other than " + allowed,
                used ->
                    used.getPackageName().startsWith("dev.stemma.")
                        && !allowed.contains(used.getPackageName().split("\\.", -1)[2])))
        .check(CLASSES);
  }

  private static String[] packages(String... modules) {
    return Stream.of(modules).map(module -> "dev.stemma." + module + "..").toArray(String[]::new);
  }
}
