package dev.latecomer.amend;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Shorthand for a job over orders, in 10-second windows with 5 seconds of allowed lateness. */
abstract class Orders extends JobTest {
  static final String HEADER = "time,shop,amount,id,version,state";
  static final String VERSIONS =
      "--idField=id --versionField=version --where=state<>'void'"
          + " --aggregate=count,sum:amount,max:amount";

  /** A row that leaves out its state is ok. */
  Path orders(String name, String rows) throws IOException {
    return sales(name, HEADER, rows.strip().replaceAll("(?<=,[\\d.]{1,9})(?=\\s|$)", ",ok"));
  }

  Path orders(String rows) throws IOException {
    return orders("orders.csv", rows);
  }

  /** Each result as "shop start count sum max". */
  List<String> rows(Object... options) {
    return shortened(
        Cli.pick(
            Cli.rows("results", out(), Cli.words(options)),
            "key/shop windowStart count sum_amount max_amount"));
  }

  /** The ledger's read, onTime, late, tooLate, duplicate, filtered and replaced. */
  String ledger() {
    return Cli.pick(
            Cli.rows("verify", out()), "read onTime late tooLate duplicate filtered replaced")
        .get(0);
  }

  /** Each line of a story as "step position outcome count sum". */
  List<String> story(String shop, String at) {
    return Cli.pick(
        Cli.rows("explain", out(), "--key.shop=" + shop, "--at=2024-01-01T00:" + at + "Z"),
        "step position outcome count sum_amount");
  }
}
