package dev.latecomer.storage.memory;

import dev.latecomer.storage.StorageTest;

class MemoryStorageProviderTest extends StorageTest {
  @Override
  protected String root() {
    return "memory://" + dir.getFileName();
  }
}
