package dev.latecomer.sink;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Columns;
import dev.latecomer.config.Destinations;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.LiteralSecrets;
import dev.latecomer.config.Measures;
import dev.latecomer.config.OptionReader;
import dev.latecomer.config.Scheme;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.Problems;
import dev.latecomer.window.Unwindow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.jspecify.annotations.Nullable;

/**
 * Sends result rows or audit records, as the JSON that the commands print, to any sink at least
 * once. Its output is the rows that the destination refused, which the caller must keep.
 *
 * <p>It has no log to mend a sink from. So Redis needs {@code maxmemory-policy noeviction}, and the
 * side folder of a lake table must be where nothing tidies it. In DynamoDB each row costs two more
 * reads, which look for its withdrawal.
 *
 * <pre>{@code
 * rows.apply(SendRows.results(url).withKeyFields("shop").withAggregates("sum:amount"));
 * }</pre>
 */
public final class SendRows extends PTransform<PCollection<String>, PCollectionList<Refusal>> {
  private static final long serialVersionUID = 1;

  private final boolean isAudit;
  private final Map<String, String> options;
  private final Columns columns;

  private SendRows(boolean isAudit, Map<String, String> options, Columns columns) {
    this.isAudit = isAudit;
    this.options = Map.copyOf(options);
    this.columns = columns;
  }

  /** Takes one destination, written as for {@code --resultsTo}. */
  public static SendRows results(String url) {
    return new SendRows(
        false, Map.of(JobOption.RESULTS_TO.key(), url), new Columns(List.of(), List.of(), false));
  }

  /** Takes one destination, written as for {@code --auditTo}. */
  public static SendRows audit(String url) {
    return new SendRows(
        true, Map.of(JobOption.AUDIT_TO.key(), url), new Columns(List.of(), List.of(), false));
  }

  /** The names inside each row's {@code key}. */
  public SendRows withKeyFields(String... names) {
    return new SendRows(isAudit, options, new Columns(List.of(names), columns.aggregates(), false));
  }

  /** The rows' aggregates, written as for {@code --aggregate}. */
  public SendRows withAggregates(String aggregates) {
    return new SendRows(
        isAudit, options, new Columns(columns.keyFields(), Measures.parse(aggregates), false));
  }

  /** A sink's own option, such as {@code iceberg.uri}. A secret must be a reference. */
  public SendRows withOption(String name, String value) {
    if (!Scheme.isProperty(name)) {
      throw new IllegalArgumentException(name + " is not an option of any sink on the class path");
    }
    Map<String, String> more = new HashMap<>(options);
    more.put(name, value);
    return new SendRows(isAudit, more, columns);
  }

  /** Fails if the destination does not answer, or is a table of the wrong shape. */
  @Override
  public void validate(@Nullable PipelineOptions pipelineOptions) {
    Destination destination = sink().open(requireNonNull(pipelineOptions));
    destination.check();
    destination.addStamps();
  }

  @Override
  public PCollectionList<Refusal> expand(PCollection<String> rows) {
    Destination destination = sink().open(rows.getPipeline().getOptions());
    // In their own windows, a sink that groups would drop late rows.
    return rows.apply("Unwindow", Unwindow.of())
        .apply("Write", PTransform.compose(destination::expand));
  }

  private JobSink sink() {
    Problems problems = new Problems();
    Settings settings = new Settings(options, Map.of());
    LiteralSecrets.refuse(settings, problems);
    OptionReader reader = new OptionReader(settings, problems, "");
    List<Endpoint> destinations =
        Destinations.read(reader, isAudit ? JobOption.AUDIT_TO : JobOption.RESULTS_TO);
    problems.throwIfAny();
    if (destinations.size() != 1) {
      throw new IllegalArgumentException("SendRows takes exactly one destination");
    }
    Shape shape = Shape.of(isAudit ? Shape.Kind.AUDIT : Shape.Kind.RESULTS, columns);
    return new JobSink(destinations.get(0), shape, null);
  }
}
