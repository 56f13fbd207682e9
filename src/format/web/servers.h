// Web logs that are data: a row in servers.cpp says how to know a server's log, and where its web fields are.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "format/format.h"
#include "format/vocabulary.h"

namespace logmill {

struct ServerLog {
  enum class Syntax : std::uint8_t {
    kLine,           // `shape` is a pattern for the line, whose groups are marked as ({name}...)
    kAfterCombined,  // it is one for what follows the fields of the combined format
    kJson,           // it is the names that every record has, with | between choices. A record must have the first.
    kLogfmt,         // the same
  };

  std::string_view name;
  Syntax syntax;
  std::string_view shape;
  std::vector<Alias> aliases;
  // Lines as the server writes them. The tests read each, and expect the request that servers.cpp describes.
  std::vector<std::string_view> samples;
  // Bytes that every line has, so that the pattern need not be compiled for other logs. A * stands for any others.
  std::string_view hint{};
  bool timesAreUtc = false;

  [[nodiscard]] bool hasHintIn(std::string_view line) const;
};

// A log stands before any that it is a special case of.
std::span<const ServerLog> serverLogs();

Format formatOf(const ServerLog& log);

}  // namespace logmill
