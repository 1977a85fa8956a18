package dev.latecomer.lineage.openlineage;

import com.google.auto.service.AutoService;
import dev.latecomer.lineage.LineageEvent;
import dev.latecomer.lineage.LineageFormat;
import dev.latecomer.plugin.Plugin;

/** Writes OpenLineage's run events. */
@AutoService(Plugin.class)
public final class OpenLineageFormat implements LineageFormat {
  @Override
  public String toJson(LineageEvent event) {
    return new RunEvents(event).toJson();
  }
}
