package dev.latecomer.runner;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.latecomer.config.Settings;
import dev.latecomer.harness.Bucket;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.problem.Problems;
import dev.latecomer.store.Stage;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.Test;

/** What every runner profile must do. Each has a subclass of this beside it. */
public abstract class RunnerProfileTest extends JobTest {
  private final RunnerProfile profile;
  private final String flags;

  /** {@code flags} choose the runner, and give it what it needs. */
  protected RunnerProfileTest(RunnerProfile profile, String flags) {
    this.profile = profile;
    this.flags = flags;
  }

  protected final Cli validate(String options) throws IOException {
    return Cli.run("validate", SUMS, flags, "--input=" + Bucket.url(sales("00:01,a,1")), options);
  }

  protected final PipelineOptions options() {
    Map<String, String> given =
        Cli.words(flags).stream()
            .map(flag -> flag.substring(2).split("=", 2))
            .collect(Collectors.toMap(flag -> flag[0], flag -> flag[1]));
    Problems problems = new Problems();
    PipelineOptions options =
        RunnerOptions.read(RunnerOptions.offline(new Settings(given, Map.of())), problems);
    problems.throwIfAny();
    return options;
  }

  @Test
  void isFoundByEachFormOfItsNameAndFromItsOptions() {
    PipelineOptions options = options();
    assertThat(RunnerProfile.of(options).getClass(), is(profile.getClass()));
    for (String name :
        List.of(
            profile.name(),
            profile.shortName().toLowerCase(Locale.ROOT),
            options.getRunner().getName())) {
      assertThat(name, RunnerProfile.named(name).getClass(), is(profile.getClass()));
    }
  }

  @Test
  void pipelineBuildsWithNoWarningOfWhatTheProfileAdds() throws IOException {
    Cli validated = validate("").exits(0);
    assertThat(validated.out(), containsString("builds for " + profile.name()));
    assertThat(validated.err(), not(containsString("no effect")));
  }

  @Test
  void otherEnginesPropertiesAreNamedAndItsOwnArePassedOn() throws IOException {
    for (RunnerProfile owner : RunnerProfile.all()) {
      for (String prefix : owner.propertyPrefix().stream().toList()) {
        boolean isOwn = owner.name().equals(profile.name());
        assertThat(
            validate("--" + prefix + "a=b")
                .exits(0)
                .err()
                .contains("--" + prefix + "a has no effect on " + profile.name()),
            is(!isOwn));
        assertThat(
            RunnerOptions.properties(new Settings(Map.of(prefix + "a", "b"), Map.of()), options()),
            is(isOwn ? Map.of("a", "b") : Map.of()));
      }
    }
  }

  @Test
  void localInputIsRefusedOnlyIfItsWorkersCannotSeeIt() throws IOException {
    Cli validated =
        validate("--input=" + sales("00:01,a,1")).exits(profile.seesThisMachine() ? 0 : 2);
    assertThat(
        validated.err().contains(profile.shortName() + "'s workers cannot see"),
        is(!profile.seesThisMachine()));
  }

  @Test
  void streamWithNoCheckpointIsNotTakenForRestored() throws IOException {
    try (Execution execution =
        Execution.prepare(
            options(), Map.of(), Optional.of(Stage.next(out().toString(), 1)), said -> {})) {
      assertThat(execution.restoresCheckpoint(), is(false));
    }
  }

  @Test
  void jobIsFollowedToItsEndOrElseRefusesFilesThatItCannotSee() throws IOException {
    if (!profile.seesThisMachine()) {
      assertThat(
          run(sales("00:01,a,1"), flags).exits(2).err(), containsString("is on this machine"));
      return;
    }
    run(sales("00:01,a,1 00:12,a,2 00:02,a,4 01:00,a,8 00:03,a,16"), flags).exits(0);
    assertThat(results(), contains("a 00:00 2 1 5", "a 00:10 1 0 2", "a 01:00 1 0 8"));
    assertThat(audit(), contains("too_late 6 00:00"));
  }
}
