package dev.latecomer.aggregate;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.io.IOException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.util.CoderUtils;
import org.junit.jupiter.api.Test;

/** Users' savepoints hold these bytes, so they must go on meaning the same. */
class SavedStateTest {
  private static final Coder<Tallies<String, Long>> CODER =
      new Packed<>(new TalliesCoder<>(StringUtf8Coder.of(), VarLongCoder.of()));

  @Test
  void talliesWithoutIdsKeepTheirReleasedForm() throws IOException {
    byte[] released = {10, 1, 1, 'a', 5, 2, 1, 1, 'b', 7, 1};
    Tallies<String, Long> tallies = CoderUtils.decodeFromByteArray(CODER, released);
    assertThat(tallies.onTime.get("a").accumulator, is(5L));
    assertThat(tallies.late.get("b").count, is(1L));
    assertThat(CoderUtils.encodeToByteArray(CODER, tallies), is(released));
  }
}
