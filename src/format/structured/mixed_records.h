// Logs of JSON or logfmt that have other kinds of record among their own, such as a second logger's or a crash.
#pragma once

#include <memory>

#include "format/file_format.h"
#include "format/format.h"
#include "format/multiline.h"
#include "format/parser.h"

namespace logmill {

// In a web log a record is a request, so there other lines stay malformed: the folding is then null, and the parser is
// just `usual`.
std::unique_ptr<MultilineRules> makeMixedMultiline(const FileFormat& fileFormat);

// `usual` reads the format's own records for the request. The rows that it finds malformed are read as an
// application's records, unless they are damaged JSON or logfmt.
std::unique_ptr<Parser> makeMixedParser(const FileFormat& fileFormat, const ParseRequest& request,
                                        std::unique_ptr<Parser> usual);

// The evidence of a sample that has so many lines of the format. Where those are common, the others fit too.
Probe withOtherRecords(Probe own, const Sample& sample);

}  // namespace logmill
