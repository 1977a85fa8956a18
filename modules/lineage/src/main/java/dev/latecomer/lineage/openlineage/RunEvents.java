package dev.latecomer.lineage.openlineage;

import com.google.common.collect.ImmutableMap;
import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.lineage.LineageEvent;
import dev.latecomer.row.RestatedWindows;
import dev.latecomer.sink.JobSink;
import dev.latecomer.sink.Shape;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineageClientUtils;
import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds one event. The ledger and the restated windows are in a run facet named latecomer. */
final class RunEvents {
  private static final OpenLineage MODEL =
      new OpenLineage(URI.create("pkg:maven/dev.latecomer/latecomer-lineage"));

  private final LineageEvent event;
  private final JobSpec job;

  RunEvents(LineageEvent event) {
    this.event = event;
    this.job = event.job();
  }

  String toJson() {
    OpenLineage.RunFacetsBuilder facets = MODEL.newRunFacetsBuilder();
    if (event.type() != LineageEvent.Type.START) {
      OpenLineage.RunFacet own = MODEL.newRunFacet();
      own.getAdditionalProperties()
          .putAll(Map.of("ledger", new TreeMap<>(event.ledger()), "restated", restated()));
      facets.put("latecomer", own);
    }
    if (event.error() != null) {
      facets.errorMessage(MODEL.newErrorMessageRunFacet(event.error(), "JAVA", null));
    }
    boolean isReconcile = event.command().equals("reconcile");
    var type = MODEL.newJobTypeJobFacetBuilder().integration("LATECOMER").jobType("JOB");
    type.processingType(job.mode().commitsAsItGoes() && !isReconcile ? "STREAMING" : "BATCH");
    OpenLineage.Job named =
        MODEL.newJob(
            System.getenv().getOrDefault("OPENLINEAGE_NAMESPACE", "latecomer"),
            event.folder() + ":" + event.command(),
            MODEL.newJobFacetsBuilder().jobType(type.build()).build());
    return OpenLineageClientUtils.toJson(
        MODEL
            .newRunEventBuilder()
            .eventType(OpenLineage.RunEvent.EventType.valueOf(event.type().name()))
            .eventTime(ZonedDateTime.now(ZoneOffset.UTC))
            .run(MODEL.newRun(event.run(), facets.build()))
            .job(named)
            .inputs(inputs(isReconcile))
            .outputs(outputs(isReconcile))
            .build());
  }

  private Map<String, Object> restated() {
    RestatedWindows restated = event.restated();
    Map<String, Object> all = new LinkedHashMap<>();
    all.put("rows", restated.rows());
    if (restated.rows() > 0) {
      all.put("until", time(restated.lastEnd()));
    }
    List<Object> windows = new ArrayList<>();
    restated
        .rowsByWindow()
        .forEach(
            (span, rows) ->
                windows.add(
                    ImmutableMap.of(
                        "end", time(span.end()), "rows", rows, "start", time(span.start()))));
    all.put("windows", windows);
    return all;
  }

  private static String time(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }

  private List<OpenLineage.InputDataset> inputs(boolean isReconcile) {
    List<OpenLineage.InputDataset> inputs = new ArrayList<>();
    for (SourceSpec source : job.sources()) {
      var fields = source.fields().all().stream().map(name -> field(name, null)).toList();
      inputs.add(input(DatasetName.of(source.input()), fields));
    }
    if (isReconcile) {
      inputs.add(input(inFolder(Shape.Kind.AUDIT), fieldsOf(Shape.Kind.AUDIT)));
    }
    return inputs;
  }

  private static OpenLineage.InputDataset input(
      DatasetName name, List<OpenLineage.SchemaDatasetFacetFields> fields) {
    var facets = MODEL.newDatasetFacetsBuilder().schema(MODEL.newSchemaDatasetFacet(fields));
    return MODEL.newInputDataset(name.namespace(), name.name(), facets.build(), null);
  }

  private List<OpenLineage.OutputDataset> outputs(boolean isReconcile) {
    List<OpenLineage.OutputDataset> outputs = new ArrayList<>();
    for (Shape.Kind kind :
        isReconcile
            ? List.of(Shape.Kind.RESULTS, Shape.Kind.AUDIT)
            : List.of(Shape.Kind.RESULTS, Shape.Kind.AUDIT, Shape.Kind.LATE)) {

      OpenLineage.DatasetFacetsBuilder facets =
          MODEL.newDatasetFacetsBuilder().schema(MODEL.newSchemaDatasetFacet(fieldsOf(kind)));
      if (kind == Shape.Kind.RESULTS) {
        facets.columnLineage(columnLineage());
      }
      List<DatasetName> names = new ArrayList<>(List.of(inFolder(kind)));
      JobSink.of(job, kind)
          .forEach(one -> names.add(DatasetName.ofSink(one.endpoint().url(), kind)));
      for (DatasetName name : names) {
        outputs.add(MODEL.newOutputDataset(name.namespace(), name.name(), facets.build(), null));
      }
    }
    for (JobSink sink : JobSink.allOf(job)) {
      if (sink.shape().isDerived()) {
        DatasetName name = DatasetName.ofSink(sink.endpoint().url(), sink.shape().kind());
        var facets =
            MODEL
                .newDatasetFacetsBuilder()
                .schema(MODEL.newSchemaDatasetFacet(fieldsOf(sink.shape())));
        outputs.add(MODEL.newOutputDataset(name.namespace(), name.name(), facets.build(), null));
      }
    }
    return outputs;
  }

  private DatasetName inFolder(Shape.Kind kind) {
    return DatasetName.of(event.folder() + "/" + kind);
  }

  private List<OpenLineage.SchemaDatasetFacetFields> fieldsOf(Shape.Kind kind) {
    return fieldsOf(Shape.of(kind, job));
  }

  private static List<OpenLineage.SchemaDatasetFacetFields> fieldsOf(Shape shape) {
    return shape.columns().stream()
        .map(column -> field(column.name(), column.type().name().toLowerCase(Locale.ROOT)))
        .toList();
  }

  private static OpenLineage.SchemaDatasetFacetFields field(String name, @Nullable String type) {
    return MODEL.newSchemaDatasetFacetFieldsBuilder().name(name).type(type).build();
  }

  /** The fields of the inputs that each key, window and aggregate is worked out from. */
  private OpenLineage.ColumnLineageDatasetFacet columnLineage() {
    OpenLineage.ColumnLineageDatasetFacetFieldsBuilder columns =
        MODEL.newColumnLineageDatasetFacetFieldsBuilder();
    for (Shape.Column column : Shape.of(Shape.Kind.RESULTS, job).columns()) {
      List<OpenLineage.InputField> from = new ArrayList<>();
      for (SourceSpec source : job.sources()) {
        DatasetName input = DatasetName.of(source.input());
        termOf(column, source.fields()).stream()
            .flatMap(named -> named.term().fields())
            .flatMap(field -> field.asField().stream())
            .distinct()
            .map(field -> MODEL.newInputField(input.namespace(), input.name(), field, null))
            .forEach(from::add);
      }
      if (!from.isEmpty()) {
        columns.put(
            column.name(),
            MODEL.newColumnLineageDatasetFacetFieldsAdditionalBuilder().inputFields(from).build());
      }
    }
    return MODEL.newColumnLineageDatasetFacetBuilder().fields(columns.build()).build();
  }

  private Optional<FieldSpec.Named> termOf(Shape.Column column, FieldSpec fields) {
    String last = column.path().get(column.path().size() - 1);
    if (column.path().get(0).equals("key")) {
      return Optional.of(fields.keys().get(job.columns().keyFields().indexOf(last)));
    }
    return last.matches("window(Start|End)")
        ? Optional.of(fields.time())
        : job.columns().aggregates().stream()
            .filter(measure -> measure.column().equals(last))
            .findFirst()
            .map(measure -> fields.values().get(measure.valueIndex()));
  }
}
