// Mistakes in a query that show only once all of the input has been seen.
#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "engine/account.h"
#include "query/evaluator.h"

namespace logmill {

// Where something was found. Of several places, the first in input order is kept.
struct Place {
  std::size_t fileNumber = SIZE_MAX;
  std::string fileName{};
  std::shared_ptr<const Layout> layout{};
};

// Thread-safe.
class Findings {
 public:
  struct Scope {
    bool seesOnlyAPart;
    bool hasHistory;
    const Query* typed;  // if not null, only its fields must be there
  };

  // What the evaluator has seen, when its worker is done with it.
  void add(const Place& place, const Evaluator& evaluator);
  // A file in no known format, whose lines are all dropped because the query cannot be put to them.
  void addUnsuited(const Place& place, std::exception_ptr error);

  // Throws a usage error, or adds a warning where the run sees only a part of the logs.
  void conclude(const Query& query, Scope scope, Account& account) const;
  // Once the workers are done.
  [[nodiscard]] bool sawField(std::string_view name) const;

 private:
  struct Doubt {
    Place place;
    Field::Presence presence = Field::Presence::kAlways;
    bool seen = false;
  };

  void concludeDoubts(const Query& query, Scope scope, Account& account) const;
  void concludeTimes(Account& account) const;

  std::mutex mutex_;
  Place firstSuited_;
  Place firstUnsuited_;
  std::exception_ptr unsuitedError_;
  std::map<std::string, Doubt> doubts_;
  Evaluator::TimeTally times_;
};

}  // namespace logmill
