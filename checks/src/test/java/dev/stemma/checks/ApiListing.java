package dev.stemma.checks;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.tools.ToolProvider;

/**
 * Lists what users can call, a line for each type and member. The compiler reads the class files
 * and loads none, so a signature may name a library that is not here.
 */
final class ApiListing {
  private static final Set<Modifier> PROMISED =
      EnumSet.of(
          Modifier.PROTECTED,
          Modifier.ABSTRACT,
          Modifier.DEFAULT,
          Modifier.STATIC,
          Modifier.SEALED,
          Modifier.FINAL);

  private static final Set<String> IMPLIED_SUPERTYPES = Set.of("Object", "Record", "Enum");

  /** Such a package can be guessed from the type's name. */
  private static final Pattern USUAL_PACKAGE =
      Pattern.compile(
          "\\b(java(\\.[a-z]+)+|dev\\.stemma\\.[a-z]+(\\.spi|\\.score|\\.task)?|org\\.jspecify\\.annotations)\\.(?=[A-Z@])");

  private final Elements elements =
      ((JavacTask)
              ToolProvider.getSystemJavaCompiler()
                  .getTask(null, null, null, List.of("-proc:none"), null, null))
          .getElements();

  private ApiListing() {}

  static List<String> of(Collection<String> packages) {
    ApiListing listing = new ApiListing();
    return packages.stream().flatMap(listing::ofPackage).toList();
  }

  private Stream<String> ofPackage(String name) {
    PackageElement found = elements.getPackageElement(name);
    assertThat(found).as("%s, whose module belongs in checks/pom.xml", name).isNotNull();
    return Stream.concat(Stream.of("", "package " + name), typesIn(found));
  }

  private Stream<String> typesIn(Element owner) {
    return ElementFilter.typesIn(owner.getEnclosedElements()).stream()
        .filter(type -> isVisible(type))
        .sorted(Comparator.comparing(TypeElement::toString))
        .flatMap(this::ofType);
  }

  private Stream<String> ofType(TypeElement type) {
    String name = shorten(type);
    Stream<String> members =
        type.getEnclosedElements().stream()
            .filter(member -> isVisible(member) && !isImplied(type, member))
            .flatMap(member -> describe(name, member).stream())
            .sorted();
    return Stream.of(Stream.of("", header(type)), members, typesIn(type)).flatMap(lines -> lines);
  }

  private static String header(TypeElement type) {
    List<String> parents =
        Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
            .filter(parent -> parent.getKind() != TypeKind.NONE)
            .map(ApiListing::shorten)
            .filter(parent -> !IMPLIED_SUPERTYPES.contains(parent.replaceFirst("<.*", "")))
            .toList();
    List<String> components =
        type.getRecordComponents().stream()
            .map(part -> shorten(part.getAccessor().getReturnType()) + " " + part.getSimpleName())
            .toList();
    List<? extends Element> constants =
        type.getEnclosedElements().stream()
            .filter(e -> e.getKind() == ElementKind.ENUM_CONSTANT)
            .toList();
    return (type.getKind() == ElementKind.CLASS ? modifiers(type) : "")
        + type.getKind().name().toLowerCase(Locale.ROOT)
        + " "
        + shorten(type)
        + variables(type.getTypeParameters())
        + joined("(", components, ")")
        + joined(" {", constants, "}")
        + joined(" extends ", parents, "")
        + joined(" permits ", type.getPermittedSubclasses(), "");
  }

  /** Each line names its type, so that it makes sense alone and sorts by the member's name. */
  private Optional<String> describe(String type, Element member) {
    return switch (member) {
      case VariableElement field -> {
        Object value = field.getConstantValue();
        yield Optional.of(
            "  %s.%s: %s%s%s"
                .formatted(
                    type,
                    field.getSimpleName(),
                    modifiers(field),
                    shorten(field.asType()),
                    value == null ? "" : " = " + elements.getConstantExpression(value)));
      }
      case ExecutableElement method -> Optional.of("  " + type + signature(method));
      default -> Optional.empty();
    };
  }

  private static String signature(ExecutableElement method) {
    String parameters =
        method.getParameters().stream()
            .map(p -> shorten(p.asType()))
            .collect(Collectors.joining(", ", "(", ")"));
    String called = method.isVarArgs() ? parameters.replace("[])", "...)") : parameters;
    String generics = variables(method.getTypeParameters());
    String kind = modifiers(method) + (generics.isEmpty() ? "" : generics + " ");
    String thrown = joined(" throws ", method.getThrownTypes(), "");
    return method.getKind() == ElementKind.CONSTRUCTOR
        ? called + ": " + kind + "constructor" + thrown
        : "."
            + method.getSimpleName()
            + called
            + ": "
            + kind
            + shorten(method.getReturnType())
            + thrown;
  }

  /** What the type's own line says already, or every object has. */
  private static boolean isImplied(TypeElement type, Element member) {
    String name = member.getSimpleName().toString();
    if (!(member instanceof ExecutableElement method)) {
      return member.getKind() == ElementKind.ENUM_CONSTANT
          || member.getKind() == ElementKind.RECORD_COMPONENT;
    }
    List<TypeMirror> parameters = method.getParameters().stream().map(Element::asType).toList();
    String call = name + shorten(parameters);
    return Set.of("toString[]", "hashCode[]", "equals[Object]").contains(call)
        || (type.getKind() == ElementKind.ENUM
            && Set.of("values[]", "valueOf[String]").contains(call))
        || type.getRecordComponents().stream()
            .anyMatch(part -> call.equals(part.getSimpleName() + "[]"));
  }

  private static boolean isVisible(Element element) {
    return !Collections.disjoint(
        element.getModifiers(), Set.of(Modifier.PUBLIC, Modifier.PROTECTED));
  }

  private static String modifiers(Element element) {
    return PROMISED.stream()
        .filter(element.getModifiers()::contains)
        .map(modifier -> modifier + " ")
        .collect(Collectors.joining());
  }

  private static String variables(List<? extends TypeParameterElement> variables) {
    Stream<String> bounded =
        variables.stream()
            .map(v -> v + joined(" extends ", v.getBounds(), "").replace(" extends Object", ""));
    return joined("<", bounded.toList(), ">");
  }

  private static String joined(String before, List<?> items, String after) {
    return items.isEmpty()
        ? ""
        : items.stream().map(ApiListing::shorten).collect(Collectors.joining(", ", before, after));
  }

  private static String shorten(Object named) {
    return USUAL_PACKAGE.matcher(named.toString()).replaceAll("");
  }
}
