package dev.latecomer.runner.flink;

import dev.latecomer.harness.Cli;
import dev.latecomer.runner.RunnerProfileTest;

class FlinkProfileTest extends RunnerProfileTest {
  FlinkProfileTest() {
    super(new FlinkProfile(), Cli.FLINK);
  }
}
