package dev.latecomer.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.config.Columns;
import dev.latecomer.row.Json;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Signed;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "adjustments",
    description =
        "Print each difference between a signed row and the present one, with its cause and the"
            + " close that it was posted in.")
final class AdjustmentsCommand extends PrintingCommand {

  @Mixin private ChoiceOptions choiceOptions;
  @Mixin private RollUpOptions rollUpOptions;

  @Option(names = "--localTime", description = LOCAL_TIME)
  private boolean localTime;

  @Override
  public Integer call() throws IOException {
    JobFolder folder = toRead(open());
    Signed signed = new Signed(folder).required();
    RowChoice choice = choiceOptions.choice(folder);
    RollUp rollUp = rollUpOptions.of(folder);
    Columns columns = RollUp.columnsOf(rollUp, folder);
    StoryJson json = new StoryJson(folder, localTime).of(columns);
    Layout layout =
        Layout.ofCell(folder.job(), columns)
            .under("difference", Layout.addedNames(columns))
            .with("cause", "postedIn");
    try (Printer printer = printer(layout, layout.with("after"))) {
      signed.adjustments(
          choice,
          rollUp,
          one -> {
            ObjectNode row = json.row(one.cell());
            json.putDifference(one.difference(), row.putObject("difference"));
            row.put("cause", one.cause().toString())
                .put("after", one.after())
                .put("postedIn", one.postedIn());
            printer.print(Json.bytes(row));
          });
    }
    return 0;
  }
}
