// The two ends of a run that is spread over machines. --plan tells a driver which commands to run, so that the driver
// need not know the options or the grammar. `merge` combines the partial results.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/text/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/json.h"
#include "cli/options/arguments.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "commands/job.h"
#include "commands/presets.h"
#include "engine/input_file.h"
#include "input/option_files.h"
#include "input/paths.h"
#include "input/privacy.h"
#include "output/escape.h"
#include "plan/plan.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"
#include "query/planner.h"
#include "query/spec.h"
#include "query/syntax/context.h"
#include "store/partial.h"
#include "store/stored_plan.h"
#include "value/calendar.h"

namespace logmill {
namespace {

using Words = std::vector<std::string>;

// Returns the command that counts one piece. It fixes --now, so that an age means the same instant in every piece.
Words countWords(const Settings& settings, const Arguments& arguments) {
  Words words = arguments.words({std::string(arguments.command->name)}, [](const Flag& flag) {
    return flag.section <= FlagSection::kInput && flag.name != "now";
  });
  words.insert(words.end(), {"--now", Zone().format(settings.spec.now)});
  return words;
}

// Returns the command that finds where a file can be cut. It needs none of the query, which only affects whether a
// first row is the header.
Words inspectWords(const InputOptions& input, const Arguments& arguments) {
  Words words = arguments.words(
      {"inspect"}, [](const Flag& flag) { return flag.section == FlagSection::kInput || flag.name == "time-format"; });
  if (!arguments.has("format") && input.format.format == "text") words.insert(words.end(), {"--format", "text"});
  return words;
}

// Returns the command that merges the pieces. It omits --per, which partial results store with the keys that it added.
Words mergeWords(const Arguments& arguments) {
  return arguments.words({"merge"}, [](const Flag& flag) {
    return flag.commands.has(Command::kMerge) && flag.name != "per" && flag.name != "counters";
  });
}

std::string optionsJson(const Arguments& arguments) {
  JsonMembers members;
  members.reserve(arguments.options.size());
  for (const auto& [name, values] : arguments.options) members.emplace_back(name, jsonTexts(values, exactJson));
  return jsonObject(members);
}

std::string filesJson(const Words& paths) {
  Words files;
  for (const std::string& path : std::set(paths.begin(), paths.end())) {
    files.push_back(jsonObject({{"path", exactJson(path)}, {"name", exactJson(nameOfCopy(path))}}));
  }
  return jsonArray(files);
}

// A partial result may come from a machine that must not be able to name our files. So the stored options that the user
// has not replaced are first parsed alone, without permission to read files.
void checkReadsNoFiles(const StoredPlan& stored, const ResultSchema& schema, const QuerySpec& typed,
                       ParseContext context) {
  QuerySpec kept{.pivot = typed.pivot.empty() ? stored.sortOptions.pivot : typed.pivot};
  if (typed.sort.empty()) kept.sort = stored.sortOptions.sort;
  if (typed.having.empty()) kept.having = stored.sortOptions.having;
  if (typed.failIf.empty()) kept.failIf = stored.sortOptions.failIf;
  context.mayReadFiles = false;
  planRows(schema, kept, stored.scores, context);
}

}  // namespace

ExitCode runPlan(const Settings& settings, const Arguments& arguments) {
  for (const Flag& flag : kFlags) {
    const bool needsOneMachine = flag.section == FlagSection::kStored ||
                                 (flag.section == FlagSection::kDrivers && flag.name != "plan") ||
                                 flag.name == "rejects" || flag.name == "keep-going";
    if (needsOneMachine && arguments.has(flag))
      failUsage(concat("--", flag.name, " does not work when a command is spread over machines"));
  }
  const QueryCommand& command = *queryCommandNamed(arguments.command->name);
  const ParsedQuery query = parseQuery(settings.spec, settings.optionFiles);
  const PlannedQuery planned = planQuery(query, firstFittingPreset(command, query));
  rejectSeries(planned.plan, "a command that is spread over machines");
  const InputOptions input = inputOptionsFor(command, query, settings.job.input);
  File::standardOutput().write(jsonObject({{"command", exactJson(command.name)},
                                           {"paths", jsonTexts(arguments.operands, exactJson)},
                                           {"options", optionsJson(arguments)},
                                           {"files", filesJson(planned.filesRead)},
                                           {"count", jsonTexts(countWords(settings, arguments), exactJson)},
                                           {"inspect", jsonTexts(inspectWords(input, arguments), exactJson)},
                                           {"merge", jsonTexts(mergeWords(arguments), exactJson)}}) +
                               "\n");
  return ExitCode::kDone;
}

ExitCode runMerge(const Settings& settings) {
  const Listing inputs = checkedInputs(settings);
  Outputs outputs(settings, InputPrivacy(inputs.files));
  MergedParts parts(settings.job.budget);
  for (const InputPath& file : inputs.files) parts.add(file.path);
  if (!parts.stored) throw Error(ExitCode::kIo, "there is no partial result to merge");

  StoredPlan& stored = *parts.stored;
  Plan& plan = parts.plan;
  const bool printsRows = !settings.job.isPartial;
  ParseContext context{plan.schema().zone, settings.spec.now};
  if (printsRows) checkReadsNoFiles(stored, plan.schema(), settings.spec, context);
  stored.sortOptions.overrideWith(settings.spec);
  if (printsRows)
    std::ranges::move(planRows(plan.schema(), stored.sortOptions, stored.scores, context),
                      std::back_inserter(plan.stages));
  checkNotOverwritten(settings, context.files.pathsRead);
  outputs.writeResult(*parts.aggregation, plan, stored, parts.account);
  return outputs.finish(parts.account, {});
}

}  // namespace logmill
