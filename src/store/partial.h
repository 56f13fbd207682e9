// A partial result holds unfinished groups. One run writes it, and another merges it with others.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/bytes.h"
#include "base/counters.h"
#include "output/sink.h"
#include "plan/plan.h"
#include "store/blocks.h"
#include "store/stored_plan.h"

namespace logmill {

// Encodes a run's counters and first drops, for a partial result or a state. The text of a dropped line is not stored,
// because a partial result may be shared more widely than its log.
std::string encodeAccount(const Account& account);

// Throws DamagedBytes.
Account decodeAccount(ByteReader in);

// With several sinks, each gets a whole partial result with its share of the keys, and the first has the counters and
// stands for the runs that they came from.
void writePartial(std::deque<Sink>& sinks, const StoredPlan& plan, const Account& account, Aggregation& aggregation);

class MergedParts {
 public:
  explicit MergedParts(ResourceBudget budget) : budget_(std::move(budget)) {}

  // The file holds one partial result or several in a row. One from another query, or one that has been added before,
  // is a usage error.
  void add(const std::string& path);

  // These three are empty until a part has been added. `plan` has no row stages; `merge` appends those.
  std::optional<StoredPlan> stored;
  Plan plan;
  std::optional<Aggregation> aggregation;
  Account account;

 private:
  void addPart(BlockReader& reader, std::uint64_t idOfFile);
  void claim(std::uint64_t source, std::uint64_t begin, std::uint64_t end);

  ResourceBudget budget_;
  std::string firstFile_;
  std::vector<std::string> fileNames_;
  struct Claim {
    std::uint64_t begin;
    std::size_t file;
  };
  std::map<std::pair<std::uint64_t, std::uint64_t>, Claim> claims_;  // By the source and the range's end.
};

}  // namespace logmill
