package dev.latecomer.table;

import java.io.IOException;

/** A table's file is not as it was written. */
public final class DamagedTable extends IOException {
  private static final long serialVersionUID = 1;

  DamagedTable(String file, String fault) {
    super(file + " is damaged: " + fault + "; restore it from a copy, or run the job again");
  }

  public DamagedTable(String file, Column column) {
    this(file, "its column " + column.name() + " cannot be read");
  }
}
