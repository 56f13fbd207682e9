#include "pattern/matcher.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <numeric>

#include "base/text/byte_tests.h"
#include "pattern/regex.h"
#include "simd/text_search.h"

namespace logmill {
namespace {

constexpr int kShortestLiteral = 2;
constexpr std::size_t kMostLiteralsInPattern = 64;

}  // namespace

// RE2 lists a pattern's literals, and can tell whether a text that contains only a given subset of them could match. A
// clause is a minimal set of literals such that a text with none of them cannot match.
std::vector<Clause> clausesOf(const std::string& pattern) {
  re2::FilteredRE2 filter(kShortestLiteral);
  int id = 0;
  if (needsCharacters(pattern) || filter.Add(withPythonGroups(pattern), RE2::Quiet, &id) != RE2::NoError) return {};
  std::vector<std::string> literals;
  filter.Compile(&literals);
  if (literals.size() > kMostLiteralsInPattern) return {};

  std::vector<int> all(literals.size());
  std::iota(all.begin(), all.end(), 0);
  const auto isNeeded = [&](const std::vector<int>& clause) {
    std::vector<int> others;
    std::ranges::copy_if(all, std::back_inserter(others),
                         [&](int each) { return std::ranges::count(clause, each) == 0; });
    std::vector<int> possible;
    filter.AllPotentials(others, &possible);
    return possible.empty();
  };
  std::vector<int> unused;
  std::ranges::copy_if(all, std::back_inserter(unused), [&](int each) { return isAllAscii(literals[each]); });
  std::ranges::sort(unused, {}, [&](int each) { return literals[each].size(); });
  std::vector<Clause> clauses;
  while (!unused.empty() && isNeeded(unused)) {
    std::vector<int> clause = unused;
    for (const int each : unused) {
      std::erase(clause, each);
      if (!isNeeded(clause)) clause.push_back(each);
    }
    if (clause.empty()) break;
    clauses.emplace_back();
    for (const int each : clause) {
      clauses.back().push_back(literals[each]);
      std::erase(unused, each);
    }
  }
  std::ranges::stable_sort(clauses, {}, &std::vector<std::string>::size);
  std::size_t searches = 0;
  std::erase_if(clauses, [&](const auto& clause) { return (searches += clause.size()) > kMostLiterals; });
  return clauses;
}

}  // namespace logmill
