// What syslog's format and its envelope share.
#pragma once

#include <memory>
#include <string_view>

#include "format/field.h"
#include "format/multiline.h"
#include "format/parser.h"

namespace logmill {

// `level`, from the parts of a header, which are slots of that kind.
Field levelOfSyslog(Slot::Kind kind);

// Indented lines belong to the record above.
std::unique_ptr<MultilineRules> makeSyslogMultiline();

// A regular expression for the start of a line that is not indented.
inline constexpr std::string_view kSyslogRecordStart = R"([^\s\x00\xef])";

}  // namespace logmill
