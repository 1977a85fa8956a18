package dev.latecomer.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.latecomer.harness.Cli;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each package may import only those before it. */
  private static final List<String> ORDER =
      List.of(
          "time",
          "window",
          "timer",
          "route",
          "columnar",
          "sort",
          "aggregate",
          "stamp",
          "kafka",
          "reference",
          "testing",
          "plugin",
          "sketch",
          "statistics",
          "rows",
          "measure",
          "version",
          "amend",
          "join",
          "combine",
          "problem",
          "html",
          "lookup",
          "aggregator",
          "expression",
          "config",
          "aws",
          "storage",
          "format",
          "table",
          "row",
          "store",
          "sink",
          "connector",
          "lane",
          "ledger",
          "runner",
          "monitor",
          "profile",
          "lineage",
          "job",
          "reconcile",
          "keep",
          "portable",
          "story",
          "signing",
          "expected",
          "report",
          "generate",
          "cli");

  static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.contains("test-classes") && !location.contains("/broker/"))
          .importPackages("dev.latecomer");

  @Test
  void importsRunOneWay() {
    for (int i = 0; i < ORDER.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage("dev.latecomer." + ORDER.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              ORDER.stream()
                  .skip(i + 1)
                  .map(later -> "dev.latecomer." + later + "..")
                  .toArray(String[]::new))
          .check(PRODUCT);
    }
  }

  @Test
  void everyPackageHasItsPlaceAndTheManualListsThemInOrder() throws IOException {
    assertThat(
        PRODUCT.stream()
            .map(type -> type.getPackageName().split("\\.")[2])
            .collect(Collectors.toSet()),
        is(Set.copyOf(ORDER)));
    assertThat(
        Pattern.compile("(?<=[|,] )`([a-z]+)`(?=,| \\|)")
            .matcher(
                Files.readString(Cli.ROOT.resolve("docs/architecture.md")).split("\\| Layer")[1])
            .results()
            .map(row -> row.group(1))
            .toList(),
        is(ORDER));
  }

  @Test
  void jobUsesOnlyTheLibrarysPublicPart() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.latecomer.route..",
            "dev.latecomer.aggregate",
            "dev.latecomer.amend",
            "dev.latecomer.join",
            "dev.latecomer.stamp",
            "dev.latecomer.kafka",
            "dev.latecomer.keep")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.latecomer..internal")
        .check(PRODUCT);
  }

  @Test
  void onlyTheEngineWindowsAndCombines() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.latecomer.route", "dev.latecomer.aggregate", "dev.latecomer.reference")
        .should()
        .callMethod(WindowPolicy.class, "into", SerializableFunction.class)
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Combine.PerKey.class)
        .check(PRODUCT);
  }

  @Test
  void kafkasClassesAreKnownToOnePackageOfTheJobAndOneOfTheLibrary() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.latecomer.connector.kafka", "dev.latecomer.kafka")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "org.apache.beam.sdk.io.kafka..")
        .check(PRODUCT);
  }

  @Test
  void noTimerTakesTheReceiverThatPortableRunnersMisroute() {
    assertThat(
        PRODUCT.stream()
            .flatMap(type -> type.getMethods().stream())
            .filter(method -> method.isAnnotatedWith(DoFn.OnTimer.class))
            .filter(
                method ->
                    List.of(method.reflect().getParameterTypes())
                        .contains(DoFn.MultiOutputReceiver.class))
            .toList(),
        is(List.of()));
  }
}
