package dev.latecomer.store.storage.beam;

import dev.latecomer.harness.Bucket;
import dev.latecomer.store.storage.StorageTest;

class BeamStorageProviderTest extends StorageTest {
  @Override
  protected String root() {
    return Bucket.url(out());
  }
}
