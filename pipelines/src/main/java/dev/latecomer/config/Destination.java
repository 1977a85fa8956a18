package dev.latecomer.config;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place outside the job's folder that rows are sent on to. */
public sealed interface Destination extends Serializable {
  /** A BigQuery table. */
  record BigQuery(String project, String dataset, String table) implements Destination {
    @Override
    public String toString() {
      return "bigquery://" + project + "." + dataset + "." + table;
    }
  }

  /** A Kafka topic. */
  record Kafka(Topic topic) implements Destination {
    @Override
    public String toString() {
      return topic.toString();
    }
  }

  /**
   * A PostgreSQL table.
   *
   * @param properties the driver's, with secrets still as references
   */
  record Postgres(String url, Map<String, String> properties, String table) implements Destination {
    @Override
    public String toString() {
      return "table " + table + " of " + url;
    }
  }

  static List<Destination> forResults(OptionReader options) {
    return read(options, JobOption.RESULTS_TO, "latecomer_results");
  }

  static List<Destination> forAudit(OptionReader options) {
    return read(options, JobOption.AUDIT_TO, "latecomer_audit");
  }

  /** Messages leave the text out, in case it has a password in it. */
  private static List<Destination> read(
      OptionReader options, JobOption option, String defaultTable) {
    List<Destination> all = new ArrayList<>();
    for (String url :
        options
            .text(option)
            .map(text -> text.split(",(?=bigquery:|kafka:|jdbc:)", -1))
            .orElse(new String[0])) {
      Matcher bigQuery =
          Pattern.compile("bigquery://([a-z][\\w.:-]*)\\.(\\w+)\\.([\\w-]+)").matcher(url);
      Matcher postgres = Pattern.compile("(jdbc:postgresql://[^?@]+)(?:\\?(.*))?").matcher(url);
      if (bigQuery.matches()) {
        all.add(new BigQuery(bigQuery.group(1), bigQuery.group(2), bigQuery.group(3)));
      } else if (Topic.isUrl(url)) {
        options.topic(url).map(Kafka::new).ifPresent(all::add);
      } else if (postgres.matches()) {
        all.add(
            postgres(
                postgres.group(1),
                Objects.requireNonNullElse(postgres.group(2), ""),
                defaultTable,
                problem -> options.problem(option.flag() + problem)));
      } else {
        options.problem(
            option.flag()
                + " takes bigquery://project.dataset.table, kafka://host:port/topic or"
                + " jdbc:postgresql://host/database?user=NAME&table=NAME");
      }
    }
    return all;
  }

  private static Postgres postgres(
      String url, String query, String defaultTable, Consumer<String> problem) {
    Map<String, String> properties = new TreeMap<>();
    Pattern.compile("([^&=]+)=([^&]*)")
        .matcher(query)
        .results()
        .forEach(pair -> properties.put(pair.group(1), pair.group(2)));
    if (properties.entrySet().stream()
        .anyMatch(
            property ->
                property.getKey().toLowerCase(Locale.ROOT).contains("password")
                    && !Secrets.isOnlyReferenced(property.getValue()))) {
      problem.accept(
          " would store a password with the job's options; write password=${env:NAME} or"
              + " password=${file:PATH}");
    }
    String table = Objects.requireNonNullElse(properties.remove("table"), defaultTable);
    if (!table.matches("\\w{1,63}(\\.\\w{1,63})?")) {
      problem.accept(" needs a table written name or schema.name, in letters, digits and _");
    }
    return new Postgres(url, properties, table);
  }
}
