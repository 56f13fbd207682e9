#include "format/app/known_lines.h"

#include <array>

namespace logmill {

std::span<const KnownLine> knownLines() {
  using enum LineKind;
  static constexpr auto kLines = std::to_array<KnownLine>({
      // What Python, Java, .NET, Go and Rust print when nothing handles an error.
      {"Traceback (", kCrash, "Traceback (most recent call last):", Level::kError},
      {"Traceback:", kCrash, "Traceback:", Level::kError},
      {"Exception in thread ", kCrash, R"(Exception in thread "main" java.lang.Error: no stock)", Level::kError},
      {"Unhandled exception", kCrash, "Unhandled exception. System.Exception: no stock", Level::kError},
      {"Unhandled Exception", kCrash, "Unhandled Exception: System.Exception: no stock", Level::kError},
      {"panic: ", kCrash, "panic: nil map", Level::kFatal},
      {"fatal error: ", kCrash, "fatal error: all goroutines are asleep - deadlock!", Level::kFatal},
      {"thread '", kCrash, "thread 'main' panicked at src/main.rs:7:5:", Level::kFatal, "panicked at"},

      // MySQL's slow log writes a line with the time before a statement only when the second has changed.
      {"# User@Host: ", kSecondHalf, "# User@Host: shop[shop] @ localhost []", {}, "", "SET timestamp="},

      // AWS Lambda's own lines about each call.
      {"START RequestId: ", kMarked, "START RequestId: 9c1d Version: $LATEST"},
      {"END RequestId: ", kMarked, "END RequestId: 9c1d"},
      {"REPORT RequestId: ", kMarked, "REPORT RequestId: 9c1d\tDuration: 12.5 ms"},
      {"INIT_START ", kMarked, "INIT_START Runtime Version: python:3.12"},

      // The Common Event Format, and QRadar's similar LEEF.
      {"CEF:", kMarked, "CEF:0|Acme|Wall|1.0|100|Port blocked|7|src=192.0.2.1", {}, "|"},
      {"LEEF:", kMarked, "LEEF:1.0|Acme|Wall|1.0|100|src=192.0.2.1", {}, "|"},

      // Lines with a time after a label that start no record: apt's history, and HTTP headers quoted in a message.
      {"End-Date: ", kText, "End-Date: 2024-03-01  10:00:05"},
      {"Date: ", kText, "Date: Fri, 01 Mar 2024 10:00:00 GMT", {}, " GMT"},
      {"date: ", kText, "date: Fri, 01 Mar 2024 10:00:00 GMT", {}, " GMT"},
      {"Expires: ", kText, "Expires: Fri, 01 Mar 2024 10:00:00 GMT"},
      {"Last-Modified: ", kText, "Last-Modified: Fri, 01 Mar 2024 10:00:00 GMT"},
  });
  return kLines;
}

std::span<const LevelPhrase> levelPhrases() {
  static constexpr auto kPhrases = std::to_array<LevelPhrase>({
      {"PHP Fatal error:", Level::kFatal},
      {"PHP Parse error:", Level::kFatal},
      {"PHP Recoverable fatal error:", Level::kError},
      {"PHP Catchable fatal error:", Level::kError},
      {"PHP Warning:", Level::kWarn},
      {"PHP Notice:", Level::kNotice},
      {"PHP Deprecated:", Level::kNotice},
      {"PHP Strict Standards:", Level::kNotice},
  });
  return kPhrases;
}

bool isEpochLabel(std::string_view word) { return word == "signal-handler"; }

bool isDetailLabel(std::string_view word) { return isListed(word, "DETAIL HINT CONTEXT STATEMENT QUERY LOCATION"); }

}  // namespace logmill
