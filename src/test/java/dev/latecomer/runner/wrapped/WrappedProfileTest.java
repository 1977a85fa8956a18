package dev.latecomer.runner.wrapped;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;

import dev.latecomer.runner.RunnerProfileTest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class WrappedProfileTest extends RunnerProfileTest {
  WrappedProfileTest() {
    super(new WrappedProfile(), "--runner=" + WrappedRunner.class.getName());
  }

  @Test
  void itsRefusalAndItsNameReachTheCommandLine() throws IOException {
    assertThat(
        validate("--targetParallelism=2").exits(2).err(),
        containsString("is refused on WrappedRunner"));
    assertThat(
        validate("--runner=Spark").exits(2).err(),
        containsString("use DirectRunner, FlinkRunner, WrappedRunner or DataflowRunner"));
  }
}
