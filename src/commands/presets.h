// The commands that run one query. Each is only data: the operation that it compiles to, and its presets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/schema.h"
#include "plan/scan_options.h"
#include "query/planner.h"
#include "query/spec.h"

namespace logmill {

struct QueryCommand {
  std::string_view name{};
  Operation operation = Operation::kGroup;
  std::vector<Preset> presets = std::vector<Preset>(1);  // One for each kind of log, the most specific first.

  // These three make the error for a file that suits no preset.
  std::string_view need{};  // What kind of log the command needs.
  // A command to try instead. {} at its start stands for a plain `query --by`, and {} at its end for a field that is
  // likely to identify a visitor.
  std::string_view advice = "{}";
  SchemaTest adviceSuits{};  // If the file fails this test, only the plain query is offered.

  std::vector<std::string> otherNames{};  // Fields that the command would use if a file had them.
  bool readsPlainText = false;            // Files are read as plain text, unless the query names a field.
  bool mayLackFields = false;             // No warning is given for an absent field that the user did not name.

  // The first preset whose test holds, or null.
  [[nodiscard]] const Preset* presetFor(const Schema& schema, const ParsedQuery& query) const;
};

// Returns null if no query command has this name.
const QueryCommand* queryCommandNamed(std::string_view name);

// The conditions under which a request is a page view by a person.
std::vector<std::string> rulesForPeople();

}  // namespace logmill
