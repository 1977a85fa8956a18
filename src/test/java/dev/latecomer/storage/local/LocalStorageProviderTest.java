package dev.latecomer.storage.local;

import dev.latecomer.storage.StorageTest;

class LocalStorageProviderTest extends StorageTest {
  @Override
  protected String root() {
    return out().toString();
  }
}
