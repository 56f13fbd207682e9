// How one file is read, and why some of its lines are not.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/account.h"
#include "engine/input_file.h"
#include "query/query.h"

namespace logmill {

struct Inspection {
  struct FieldSample {
    std::string name;
    std::vector<std::string> values;
  };
  struct Failure {
    DroppedLine line;
    Mismatch mismatch;  // if it is malformed
  };

  std::string name;
  std::vector<std::string> encodings;
  std::shared_ptr<const Layout> layout;  // null if the file is empty
  std::string evidence;
  bool isSplittable = false;  // any run of its lines can be read alone, given its start as a sample
  std::vector<FieldSample> fields;
  std::size_t moreFields = 0;
  Counters counters;
  std::vector<Failure> failures;  // the first few of each reason
  std::vector<std::string> problems;
};

// Runs the query over the whole file. A file that cannot be read gives a problem.
Inspection inspect(const InputPath& input, const Query& query, InputOptions options, const Workspace& workspace);

}  // namespace logmill
