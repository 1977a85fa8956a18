package dev.latecomer.store;

import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.apache.beam.sdk.transforms.DoFn;

/**
 * Stores its elements in a job's folder, in one file for each bundle and shelf. A runner holds the
 * watermark until a bundle ends, so the watermark of its empty output says what has been stored.
 */
public abstract class StoreFn<InputT, OutputT> extends DoFn<InputT, OutputT> {
  private static final long serialVersionUID = 1;

  private final String folder;
  private final boolean survivesPowerLoss;
  private transient Map<Shelf, Draft> drafts;

  protected StoreFn(String folder, boolean survivesPowerLoss) {
    this.folder = folder;
    this.survivesPowerLoss = survivesPowerLoss;
  }

  @Setup
  public void setUp() {
    drafts = new EnumMap<>(Shelf.class);
  }

  protected final Draft draft(Shelf shelf) throws IOException {
    Draft draft = drafts.get(shelf);
    if (draft == null) {
      draft = new Draft(Storage.at(folder));
      drafts.put(shelf, draft);
    }
    return draft;
  }

  @FinishBundle
  public void commit() throws IOException {
    for (Map.Entry<Shelf, Draft> draft : drafts.entrySet()) {
      draft.getValue().commit(draft.getKey(), survivesPowerLoss);
    }
    drafts.clear();
  }

  @Teardown
  public void discard() throws IOException {
    for (Draft draft : drafts.values()) {
      draft.close();
    }
  }
}
