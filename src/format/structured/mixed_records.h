// Reads JSON or logfmt logs that also contain other kinds of record, such as a second logger's lines or a crash.
#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/format.h"
#include "format/multiline.h"
#include "format/parser.h"
#include "format/structured/named_fields.h"

namespace logmill {

// Returns null for a web log. Its records must be requests, so other lines stay malformed.
std::unique_ptr<MultilineRules> makeMixedMultiline(const FileFormat& fileFormat);

// Wraps `usual`, the parser of the format's own records. Rows that it finds malformed are read as an application's
// records, unless they are damaged JSON or logfmt. For a web log, `usual` itself is returned.
std::unique_ptr<Parser> makeMixedParser(const FileFormat& fileFormat, const ParseRequest& request,
                                        std::unique_ptr<Parser> usual);

// The `Format::parser` of a log whose own records have this syntax.
template <typename Syntax>
std::unique_ptr<Parser> mixedParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return makeMixedParser(fileFormat, request, namedFieldParser<Syntax>(fileFormat, request));
}

// Completes `own`, the probe of the format's own lines. If those lines are common, the other lines add confidence too.
Probe withOtherRecords(Probe own, const Sample& sample);

}  // namespace logmill
