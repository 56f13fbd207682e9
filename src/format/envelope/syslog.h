// The parts of syslog's handling that other files need, whether syslog is the format or an envelope.
#pragma once

#include <memory>
#include <string_view>

#include "format/field.h"
#include "format/multiline.h"
#include "format/parser.h"

namespace logmill {

// Returns the field `level`, derived from the parts of a syslog header. `kind` is the kind of the slots that hold them.
Field levelOfSyslog(Slot::Kind kind);

// Makes syslog's multiline rules, by which indented lines belong to the record above.
std::unique_ptr<MultilineRules> makeSyslogMultiline();

// A regular expression for the start of a line that is not indented.
inline constexpr std::string_view kSyslogRecordStart = R"([^\s\x00\xef])";

}  // namespace logmill
