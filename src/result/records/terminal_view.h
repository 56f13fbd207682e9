// Shows whole records on a terminal: safe to print, with the level in colour and the matches highlighted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "format/structured/collectors.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "output/writers.h"
#include "pattern/regex.h"
#include "value/calendar.h"

namespace logmill {

// Appends the text with its tabs, and with every other control character escaped.
void appendKeepingTabs(std::string& out, std::string_view text);

// Each worker has one for each file format.
class TerminalView {
 public:
  TerminalView(RecordBinder& binder, const OutputOptions& options, const std::vector<std::string>& highlighted);

  // `row` is one of `rows`, which are rows of the binder's batch, and `line` is its padded text. With no rows, the line
  // is shown as one that has no fields.
  void append(std::string_view line, std::string_view file, Rows rows, Row row, std::string& out);

 private:
  enum class Style : std::uint8_t { kPlain, kFaint, kGreen, kYellow, kRed, kMatch };

  bool addAsMessage(std::string_view line, Rows rows, Row row);
  void addPairs(const FieldList& fields, std::string_view restOfMessage);
  void add(std::string_view text, Style style = Style::kPlain);
  void paint(std::size_t start, std::size_t size, Style style);
  void paintMatches();
  void write(std::string_view file, std::string& out) const;
  static Style styleOfLevel(std::string_view level);

  bool hasColour_;
  Zone zone_;
  std::vector<Regex> highlighted_;
  Node* level_ = nullptr;
  // These three are set only if the records are shown as messages.
  Node* message_ = nullptr;
  Node* loggedTime_ = nullptr;
  Node* time_ = nullptr;
  JsonSyntax json_;
  LogfmtSyntax logfmt_;
  Arena scratch_;

  std::string text_;
  std::vector<Style> styles_;  // One for each byte of the text.
};

}  // namespace logmill
