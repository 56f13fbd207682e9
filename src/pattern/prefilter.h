// Rules out the texts that lack a literal without which a pattern cannot match.
#pragma once

#include <string>
#include <vector>

#include "base/rows.h"

namespace logmill {

class Prefilter {
 public:
  Prefilter() = default;
  explicit Prefilter(const std::string& pattern);

  void narrow(const Texts& texts, Selection& rows) const;

 private:
  // A match holds one literal of each, in some letter case.
  std::vector<std::vector<std::string>> clauses_;
};

}  // namespace logmill
