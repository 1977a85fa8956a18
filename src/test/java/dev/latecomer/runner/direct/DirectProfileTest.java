package dev.latecomer.runner.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.runner.RunnerProfileTest;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;

class DirectProfileTest extends RunnerProfileTest {
  DirectProfileTest() {
    super(new DirectProfile(), "--runner=DirectRunner");
  }

  @Test
  void isTheDefaultAndReopensReaders() {
    assertThat(RunnerProfile.byDefault().name(), is("DirectRunner"));
    assertThat(RunnerProfile.of(PipelineOptionsFactory.create()).reopensReaders(), is(true));
  }
}
