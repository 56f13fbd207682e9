// A format's schema, folding and parser, as they are inside envelopes.
#pragma once

#include <cstdint>
#include <memory>

#include "format/file_format.h"
#include "format/multiline.h"
#include "format/parser.h"
#include "format/schema.h"

namespace logmill {

// The envelopes' fields fill in those that the content lacks.
Schema withEnvelopeFields(const Schema& content);

// A stack trace is written at once, so what comes more than a minute later is something else, such as a crash.
inline constexpr std::int64_t kLongestPauseInRecord = 60'000'000;

// `ofContent` may be null, and so may the result.
std::unique_ptr<MultilineRules> multilineInEnvelopes(const FileFormat& fileFormat,
                                                     std::unique_ptr<MultilineRules> ofContent);

// The request is for the envelopes' own parts. `spansLines` says that a record may have several lines.
std::unique_ptr<Parser> makeEnvelopeParser(const FileFormat& fileFormat, const ParseRequest& request,
                                           std::unique_ptr<Parser> ofContent, bool spansLines);

}  // namespace logmill
