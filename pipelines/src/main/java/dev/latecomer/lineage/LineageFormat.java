package dev.latecomer.lineage;

import dev.latecomer.plugin.Plugin;

/** Writes events in a catalog's own form. A module brings it. */
public interface LineageFormat extends Plugin {
  /** As one line of JSON. */
  String toJson(LineageEvent event);
}
