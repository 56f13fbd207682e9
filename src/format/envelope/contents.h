// Adapts a format's schema, multiline rules, framer and parser to content that is inside envelopes.
#pragma once

#include <cstdint>
#include <memory>

#include "format/file_format.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/parser.h"
#include "format/schema.h"

namespace logmill {

// Returns the schema with the envelopes' fields, which fill in for those that the content lacks.
Schema withEnvelopeFields(const Schema& content);

// The longest pause between two lines of a record, in microseconds. A stack trace is written at once, so a line that
// comes more than a minute later is something else, such as a crash.
inline constexpr std::int64_t kLongestPauseInRecord = 60'000'000;

// Wraps the content's multiline rules. `ofContent` may be null, and so may the result.
std::unique_ptr<MultilineRules> multilineInEnvelopes(const FileFormat& fileFormat,
                                                     std::unique_ptr<MultilineRules> ofContent);

// Returns a framer that joins the long messages which a container runtime has cut into pieces, and passes the lines on
// to `inner`, which may be null. If the file format has no container, returns `inner` itself.
std::unique_ptr<Framer> joiningPieces(const FileFormat& fileFormat, std::unique_ptr<Framer> inner);

// Wraps the content's parser. `request` is for the envelopes' own parts. `spansLines` says that a record may have
// several lines.
std::unique_ptr<Parser> makeEnvelopeParser(const FileFormat& fileFormat, const ParseRequest& request,
                                           std::unique_ptr<Parser> ofContent, bool spansLines);

}  // namespace logmill
