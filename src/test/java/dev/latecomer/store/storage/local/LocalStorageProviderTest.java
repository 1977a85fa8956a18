package dev.latecomer.store.storage.local;

import dev.latecomer.store.storage.StorageTest;

class LocalStorageProviderTest extends StorageTest {
  @Override
  protected String root() {
    return out().toString();
  }
}
