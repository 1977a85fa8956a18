package dev.latecomer.format.value;

import java.util.Currency;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells a currency's code from other capitals beside a number, such as a part's. */
final class Currencies {
  /** Codes that are newer than some of the Javas that this runs on. */
  private static final Set<String> RECENT = Set.of("SLE", "VED", "XCG", "ZWG");

  /** ISO 4217 keeps these for tests and for "no currency". */
  private static final Set<String> NOT_MONEY = Set.of("XTS", "XXX");

  private static final Set<String> CODES =
      Stream.concat(
              Currency.getAvailableCurrencies().stream().map(Currency::getCurrencyCode),
              RECENT.stream())
          .filter(code -> !NOT_MONEY.contains(code))
          .collect(Collectors.toUnmodifiableSet());

  private Currencies() {}

  static boolean isCode(String letters) {
    return CODES.contains(letters);
  }
}
