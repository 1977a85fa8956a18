package dev.latecomer.config;

import dev.latecomer.connector.kafka.Topic;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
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
   * @param url for the driver to parse, with every parameter but the table and the references
   * @param references the parameters that refer to secrets, as they were written
   */
  record Postgres(String url, Map<String, String> references, String table) implements Destination {
    @Override
    public String toString() {
      return "table " + table + " of " + url.replaceFirst("(?s)\\?.*", "");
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
      Matcher postgres = Pattern.compile("(jdbc:postgresql:[^?@]+)(?:\\?(.*))?").matcher(url);
      if (bigQuery.matches()) {
        all.add(new BigQuery(bigQuery.group(1), bigQuery.group(2), bigQuery.group(3)));
      } else if (InputScheme.isLog(url)) {
        options
            .endpoint(Scheme.find(InputScheme.class, url).orElseThrow(), url)
            .map(Topic::of)
            .map(Kafka::new)
            .ifPresent(all::add);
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

  /** Takes out only what the driver must not see in a URL, and leaves the rest to it. */
  private static Postgres postgres(
      String address, String query, String defaultTable, Consumer<String> problem) {
    if (Pattern.compile("(?i)password[^&=?]*=([^&]*)")
        .matcher(address + "?" + query)
        .results()
        .anyMatch(password -> !Secrets.isOnlyReferenced(password.group(1)))) {
      problem.accept(
          " would store a password with the job's options; write password=${env:NAME} or"
              + " password=${file:PATH}");
    }
    String table = defaultTable;
    Map<String, String> references = new TreeMap<>();
    StringJoiner forDriver = new StringJoiner("&", address + "?", "").setEmptyValue(address);
    for (String parameter : query.split("&", -1)) {
      String[] parts = parameter.split("=", 2);
      String value = parts.length == 2 ? parts[1] : "";
      if (parts[0].equals("table")) {
        table = value;
      } else if (value.contains("${")) {
        references.put(parts[0], value);
      } else if (!parameter.isEmpty()) {
        forDriver.add(parameter);
      }
    }
    if (!table.matches("\\w{1,63}(\\.\\w{1,63})?")) {
      problem.accept(" needs a table written name or schema.name, in letters, digits and _");
    }
    return new Postgres(forDriver.toString(), references, table);
  }
}
