// Whether a command's query fits the files that it is given, and what to say where it does not.
#pragma once

#include <mutex>
#include <string>

#include "base/counters.h"
#include "commands/diagnostics.h"
#include "commands/recipe.h"
#include "engine/scan_stats.h"
#include "format/schema.h"
#include "input/scope.h"
#include "query/parsed_query.h"
#include "query/query.h"

namespace logmill {

class Judge {
 public:
  // All must outlive it. `fileCount` is of the whole input.
  Judge(const Recipe& recipe, const Recipe::Variant& variant, const ParsedQuery& question, const Query& query,
        Scope scope, std::size_t fileCount)
      : recipe_(recipe), variant_(variant), question_(question), query_(query), scope_(scope), fileCount_(fileCount) {}

  // These two are thread-safe, and do what Assignment asks of them.
  void admit(const SourceFile& source) const;
  void onMisfit(const SourceFile& source);

  // While no worker runs. A mistake is a usage error, or a remark where the run has seen only a part of the logs.
  [[nodiscard]] Diagnostics conclude(const ScanStats& scanStats, const Counters& counters, bool isEnd) const;

 private:
  [[nodiscard]] bool isOfPreset(const std::string& field) const;
  [[nodiscard]] std::string currentErrorText(const SourceFile& source) const;
  [[nodiscard]] bool isFarTooNarrow(const Schema& schema, const Counters& counters) const;

  const Recipe& recipe_;
  const Recipe::Variant& variant_;
  const ParsedQuery& question_;
  const Query& query_;
  Scope scope_;
  std::size_t fileCount_;

  std::mutex mutex_;
  SourceFile firstMisfit_;
  std::string firstMisfitText_;
};

}  // namespace logmill
