// Web logs defined as data. Each row in servers.cpp says how to recognise a server's log and where its web fields are.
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
    kLine,           // `match` is a pattern for the whole line, with groups written as ({name}...).
    kAfterCombined,  // `match` is a pattern for the text after the fields of the combined format.
    kJson,           // `match` lists the names in every record, with | between choices. The first is required.
    kLogfmt,         // `match` is as for kJson.
  };

  std::string_view name;
  Syntax syntax;
  std::string_view match;
  std::vector<Alias> aliases;
  // Lines as the server writes them. The tests read each, and expect the request that servers.cpp describes.
  std::vector<std::string_view> samples;
  // Text that every line contains, so that the pattern need not be compiled for other logs. A * matches any bytes.
  std::string_view hint{};
  bool timesAreUtc = false;

  [[nodiscard]] bool hasHintIn(std::string_view line) const;
};

// Returns all known logs. A special case comes before the more general log, so that it wins a tie.
std::span<const ServerLog> serverLogs();

Format formatOf(const ServerLog& log);

}  // namespace logmill
