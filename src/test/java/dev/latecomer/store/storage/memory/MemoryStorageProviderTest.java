package dev.latecomer.store.storage.memory;

import dev.latecomer.store.storage.StorageTest;

class MemoryStorageProviderTest extends StorageTest {
  @Override
  protected String root() {
    return "memory://" + dir.getFileName();
  }
}
