// The time, level and message of one line from any program, judged by itself. It is for the lines of other programs
// that turn up in a log, as all do in syslog.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/rows.h"
#include "format/app/heading.h"
#include "format/app/record_starts.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "format/structured/named_fields.h"

namespace logmill {

// Each is kEmpty if the line has none.
struct Gist {
  std::string_view time = kEmpty;
  std::string_view level = kEmpty;  // by our name for it
  std::string_view message = kEmpty;
};

// One for each thread.
class GistReader {
 public:
  GistReader();

  // The text has its padding.
  Gist read(std::string_view text, Arena& scratch);

 private:
  Gist ofNamedFields(bool isJson, std::string_view text, Arena& scratch);

  std::array<Texts, 3> values_;
  bool isNamed_ = false;
  FieldCollector collector_;
  JsonSyntax json_;
  LogfmtSyntax logfmt_;
  std::optional<RecordStarts> starts_;
  HeadingReader headings_;
};

}  // namespace logmill
