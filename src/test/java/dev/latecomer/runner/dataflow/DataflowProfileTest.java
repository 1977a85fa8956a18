package dev.latecomer.runner.dataflow;

import dev.latecomer.runner.RunnerProfileTest;

class DataflowProfileTest extends RunnerProfileTest {
  DataflowProfileTest() {
    super(
        new DataflowProfile(),
        "--runner=DataflowRunner --project=my-project --region=r"
            + " --tempLocation=gs://my-bucket/tmp");
  }
}
