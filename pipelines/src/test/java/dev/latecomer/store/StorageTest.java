package dev.latecomer.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Both kinds of storage, the second over Beam's local file system. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class StorageTest {
  private final Storage storage;

  StorageTest(boolean isLocal, @TempDir Path dir) {
    storage = isLocal ? new LocalStorage(dir) : new BeamStorage(dir.toString());
  }

  private void store(int number) throws IOException {
    try (Draft draft = new Draft(storage)) {
      draft.add(number);
      draft.commit(Shelf.AUDIT, false);
    }
  }

  @Test
  void draftThatIsNotCommittedLeavesNothing() throws IOException {
    try (Draft draft = new Draft(storage)) {
      draft.add(1);
    }
    assertThat(Shelf.AUDIT.list(storage), is(empty()));
    assertThat(storage.list(Draft.FOLDER), is(empty()));
  }

  @Test
  void filesInSubfoldersAreSeen() throws IOException {
    assertThat(storage.holdsAny(name -> true), is(false));
    store(1);
    assertThat(storage.holdsAny(name -> name.startsWith("audit/audit-")), is(true));
  }

  @Test
  void smallFilesAreMergedAndAReaderInTheMiddleMissesNoLine() throws IOException {
    for (int i = 0; i < 40; i++) {
      store(i);
    }
    Set<String> seen = new HashSet<>();
    Lines.read(
        storage,
        Shelf.AUDIT,
        line -> {
          seen.add(new String(line, UTF_8));
          Compactor.tidy(storage, true);
        });
    assertThat(seen, hasSize(40));
    assertThat(Shelf.AUDIT.list(storage), hasSize(1));
  }
}
