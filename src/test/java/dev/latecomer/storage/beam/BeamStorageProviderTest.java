package dev.latecomer.storage.beam;

import dev.latecomer.harness.Bucket;
import dev.latecomer.storage.StorageTest;

class BeamStorageProviderTest extends StorageTest {
  @Override
  protected String root() {
    return Bucket.url(out());
  }
}
