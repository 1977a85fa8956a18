package dev.latecomer.architecture;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.latecomer.harness.Cli;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.junit.jupiter.api.Test;

/** Holds what users can call against config/api.txt, to which lines may only be added. */
class PublicApiTest {
  private static final List<Class<?>> API =
      ArchitectureTest.PRODUCT.stream()
          .filter(PublicApiTest::isApi)
          .<Class<?>>map(JavaClass::reflect)
          .toList();

  @Test
  void apiIsTheRecordedOne() throws IOException {
    List<String> now =
        signatures()
            .map(line -> line.replaceAll("\\b(?:[a-z]+\\.){2,}(?=[A-Z])", ""))
            .sorted()
            .toList();
    Path found = Files.write(Path.of("target/api.txt"), now);
    List<String> recorded = Files.readAllLines(Cli.ROOT.resolve("config/api.txt"));
    assertThat("Removing these breaks users' programs", without(recorded, now), is(List.of()));
    assertThat(
        "Hide these, or copy " + found.toAbsolutePath() + " to config/",
        without(now, recorded),
        is(List.of()));
  }

  @Test
  void apiMentionsNoInternalType() {
    Set<String> mentioned =
        signatures()
            .flatMap(
                line ->
                    Pattern.compile("dev\\.latecomer\\.(?:[a-z]+\\.)+[A-Z][\\w$]*")
                        .matcher(line)
                        .results())
            .map(name -> name.group())
            .collect(Collectors.toSet());
    assertThat(mentioned, is(API.stream().map(Class::getName).collect(Collectors.toSet())));
  }

  private static boolean isApi(JavaClass type) {
    return Modifier.isPublic(type.reflect().getModifiers())
        && !type.isAnnotatedWith(Internal.class.getName())
        && !type.getPackage().isAnnotatedWith(Internal.class.getName())
        && type.getEnclosingClass().map(PublicApiTest::isApi).orElse(true);
  }

  private static Stream<String> signatures() {
    return API.stream()
        .flatMap(
            type ->
                Stream.concat(
                    Stream.of(
                        type.getName()
                            + " in "
                            + type.getPackageName()
                            + " is "
                            + Stream.concat(
                                    Stream.ofNullable(type.getGenericSuperclass()),
                                    Stream.of(type.getGenericInterfaces()))
                                .map(Type::getTypeName)
                                .toList()),
                    Stream.<Member[]>of(
                            type.getDeclaredConstructors(),
                            type.getDeclaredMethods(),
                            type.getDeclaredFields())
                        .flatMap(Stream::of)
                        .filter(
                            member ->
                                Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
                        .map(member -> type.getName() + ": " + describe(member))));
  }

  private static String describe(Member member) {
    String text =
        member instanceof Field field
            ? field.toGenericString()
            : ((Executable) member).toGenericString();
    return text.replace(member.getDeclaringClass().getName() + ".", "")
        .replaceAll("\\b(public|final) ", "");
  }

  private static List<String> without(List<String> lines, List<String> others) {
    return lines.stream().filter(line -> !others.contains(line)).toList();
  }
}
