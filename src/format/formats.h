// The table of formats, and the functions that make a schema, a parser and a framer for a FileFormat.
#pragma once

#include <cstdint>
#include <functional>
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
  // The most evidence that the probe gives for one line. It is 0 for a format that is never detected.
  std::size_t mostEvidence;
  bool isNamedByOption = true;  // --format accepts the name.
};

// On equal evidence the earlier format wins, so a special case comes before the more general format.
std::span<const FormatEntry> formatTable();

const FormatEntry& formatNamed(std::string_view name);

// Returns the names that --format accepts, which include those of the container envelopes.
std::vector<std::string> formatNames();

// Throws a usage error if the file format has a bad pattern.
Schema schemaOf(const FileFormat& fileFormat);

// The request may hold any slots of the file format's schema. This function and the next are in parsers.cpp.
std::unique_ptr<Parser> parserOf(const FileFormat& fileFormat, const ParseRequest& request);

using MakeParser = std::function<std::unique_ptr<Parser>(const ParseRequest& request)>;

// Combines two parsers. The inner one finds the slots of `innerKind` in the text of `part`. The outer one reads `part`
// and all other slots. If the inner parser rejects a text, the record is kept, and lacks the inner fields.
std::unique_ptr<Parser> nestParsers(ParseRequest request, const MakeParser& outer, const Slot& part,
                                    Slot::Kind innerKind, const MakeParser& inner);

// Both functions return null if each line is a record by itself. `seesWholeFile` lets the framer know which row is the
// last, so that it can skip a row of totals there.
std::unique_ptr<MultilineRules> multilineRulesOf(const FileFormat& fileFormat);
std::unique_ptr<Framer> framerOf(const FileFormat& fileFormat, bool seesWholeFile = true);

// Returns a regular expression for the start of a line before which the file can be cut into parts that are read
// separately. It is empty if any line will do. Returns nullopt if the file must be read from its start.
std::optional<std::string> cutPatternOf(const Detection& detection);

}  // namespace logmill
