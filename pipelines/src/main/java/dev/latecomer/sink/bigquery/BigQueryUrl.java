package dev.latecomer.sink.bigquery;

import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A BigQuery table. */
record BigQueryUrl(String project, String dataset, String table) implements Serializable {
  private static final Pattern FORM =
      Pattern.compile("bigquery://([a-z][\\w.:-]*)\\.(\\w+)\\.([\\w-]+)");

  static Optional<BigQueryUrl> parse(String url) {
    return Optional.of(FORM.matcher(url))
        .filter(Matcher::matches)
        .map(parts -> new BigQueryUrl(parts.group(1), parts.group(2), parts.group(3)));
  }

  @Override
  public String toString() {
    return "bigquery://" + project + "." + dataset + "." + table;
  }
}
