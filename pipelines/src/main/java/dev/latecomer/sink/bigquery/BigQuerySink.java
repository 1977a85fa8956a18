package dev.latecomer.sink.bigquery;

import com.google.auto.service.AutoService;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.SinkScheme;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Sink;
import dev.latecomer.sink.WriteRows;
import java.util.List;

/** Appends rows to a BigQuery table. */
@AutoService(Plugin.class)
public final class BigQuerySink implements Sink {
  @Override
  public String prefix() {
    return "bigquery:";
  }

  @Override
  public String example() {
    return "bigquery://project.dataset.table";
  }

  @Override
  public List<String> mistakes(String url) {
    return BigQueryUrl.parse(url).isPresent() ? List.of() : List.of(SinkScheme.usage());
  }

  @Override
  public WriteRows write(Endpoint destination, Shape shape) {
    return new WriteToBigQuery(BigQueryUrl.parse(destination.url()).orElseThrow(), shape);
  }
}
