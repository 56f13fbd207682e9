// The values of a pivot's key.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "base/text/text_map.h"
#include "plan/result_schema.h"

namespace logmill {

class PivotColumns {
 public:
  // Of a settled aggregation. More values than a pivot allows are a usage error.
  PivotColumns(Aggregation& aggregation, const ResultSchema& schema, std::size_t key);

  // These two are in key order.
  [[nodiscard]] const std::vector<std::string>& parts() const { return parts_; }
  [[nodiscard]] const std::vector<std::string>& titles() const { return titles_; }

  [[nodiscard]] std::size_t placeOfPart(std::string_view part) const { return places_.find(part)->second; }

  // Past the last, for a title that none has. A level goes by its meaning.
  [[nodiscard]] std::size_t placeOf(std::string_view title) const;

 private:
  bool isOfLevels_;
  std::vector<std::string> parts_;
  std::vector<std::string> titles_;
  TextMap<std::size_t> places_;
};

}  // namespace logmill
