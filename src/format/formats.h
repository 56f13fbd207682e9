// The table of formats, and the tools that a reading calls for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/file_format.h"
#include "format/format.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/parser.h"
#include "format/schema.h"

namespace logmill {

struct FormatEntry {
  std::string_view name;
  Format format;
  // The most that its probe gives for one line. It is 0 for a format that is never detected.
  std::size_t mostEvidence;
  bool isNamedByOption = true;  // --format takes its name
};

// On equal evidence the earlier wins, so a format stands before any that it is a special case of.
std::span<const FormatEntry> formatTable();

const FormatEntry& formatNamed(std::string_view name);

// Those that --format takes, the containers' envelopes among them.
std::vector<std::string> formatNames();

// A bad pattern is a usage error.
Schema schemaOf(const FileFormat& fileFormat);

// The request may hold any slots of the reading's schema.
std::unique_ptr<Parser> parserOf(const FileFormat& fileFormat, const ParseRequest& request);

// These two are null if each line stands alone. Only in a whole file is the last row known to be the last.
std::unique_ptr<MultilineRules> multilineRulesOf(const FileFormat& fileFormat);
std::unique_ptr<Framer> framerOf(const FileFormat& fileFormat, bool seesWholeFile = true);

// A regular expression for the start of a line before which a file can be cut, and each side read alone. It is empty
// if any line will do, and there is none if the file must be read from its start.
std::optional<std::string> cutPatternOf(const Detection& detection);

}  // namespace logmill
