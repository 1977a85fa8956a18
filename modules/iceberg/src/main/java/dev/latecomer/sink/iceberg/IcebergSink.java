package dev.latecomer.sink.iceberg;

import com.google.auto.service.AutoService;
import dev.latecomer.config.Endpoint;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Sink;
import dev.latecomer.sink.WriteRows;
import dev.latecomer.sink.table.WriteToTable;
import java.util.List;
import java.util.Optional;

/** Keeps an Iceberg table up to date. */
@AutoService(Plugin.class)
public final class IcebergSink implements Sink {
  @Override
  public String prefix() {
    return "iceberg:";
  }

  @Override
  public String example() {
    return "iceberg://namespace.table";
  }

  @Override
  public Optional<String> noun() {
    return Optional.of("an Iceberg table");
  }

  @Override
  public Optional<String> propertyPrefix() {
    return Optional.of("iceberg.");
  }

  @Override
  public List<String> mistakes(String url) {
    return WriteToTable.place(url).matches("iceberg://[\\w-]+(\\.[\\w-]+)+")
        ? WriteToTable.mistakes(url)
        : List.of("takes " + example() + ", with letters, digits, _ and - in the names");
  }

  @Override
  public void checkSyntax(Endpoint endpoint) {
    new IcebergAddress(endpoint).check();
  }

  @Override
  public WriteRows write(Endpoint destination, Shape shape) {
    return new WriteToTable(new IcebergAddress(destination), shape, destination.url());
  }
}
