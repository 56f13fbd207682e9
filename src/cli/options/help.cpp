#include "cli/options/help.h"

#include <algorithm>
#include <utility>

#include "base/text/text.h"
#include "cli/options/flag_table.h"
#include "format/schema.h"
#include "functions/catalog.h"
#include "functions/geoip.h"
#include "plan/definitions.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

constexpr std::size_t kHelpWidth = 80;

// Wraps `text` at spaces, with each line starting at column `indent`, and puts `label` before the first line.
std::string paragraph(std::string_view label, std::size_t indent, std::string_view text) {
  std::string out;
  std::string line(label);
  for (const std::string_view word : split(text, ' ')) {
    if (line.size() > indent && line.size() + 1 + word.size() > kHelpWidth) out += std::exchange(line, "") + "\n";
    line.resize(std::max(indent, line.size() + (line.empty() ? 0 : 1)), ' ');
    line += word;
  }
  return concat(out, line, "\n");
}

}  // namespace

std::string generalHelp() {
  constexpr std::size_t kIndent = 13;
  std::string text =
      concat("logmill: ", kTagline, "\n\nUsage: logmill COMMAND [OPTION...] [FILE|DIR...]\n\nCommands:\n");
  for (const CommandInfo& info : commands()) text += paragraph(concat("  ", info.name), kIndent, info.summary);
  text += "\nExamples:\n";
  for (const CommandInfo& info : commands()) {
    if (CommandSet{Command::kQuery, Command::kSearch, Command::kReport}.has(info.command)) {
      text += concat("  ", info.examples[0], "\n");
    }
  }
  return concat(text, "\n",
                paragraph("", 0,
                          "The format and compression of each file are detected. With no file, or with -, standard "
                          "input is read. @FILE stands for the arguments in FILE. `logmill COMMAND --help` lists a "
                          "command's options."));
}

std::string commandHelp(const CommandInfo& info) {
  constexpr std::size_t kIndent = 28;
  std::string text =
      concat(paragraph("", 0, concat(info.summary, ". ", info.details)), "\nUsage: logmill ", info.name,
             info.command == Command::kGenerate ? " " : " [OPTION...] ", info.operands, "\n\nExamples:\n");
  for (const std::string_view example : info.examples) text += concat("  ", example, "\n");
  constexpr std::size_t kTopicIndent = 14;
  std::string topics;
  for (const Topic& topic : languageTopics()) {
    if (topic.commands.has(info.command)) topics += paragraph(concat("  ", topic.title), kTopicIndent, topic.text);
  }
  if (!topics.empty()) text += concat("\nLanguage:\n", topics);

  std::string_view section;
  for (const Flag& flag : kFlags) {
    if (!flag.commands.has(info.command) || flag.section == FlagSection::kDrivers) continue;
    const std::string_view title = kFlagSectionTitles.at(static_cast<std::size_t>(flag.section));
    if (std::exchange(section, title) != title) text += concat("\n", title, ":\n");
    text += paragraph(concat(flag.letter != 0 ? "  " : "      ", flag.synopsis()), kIndent, flag.description());
  }
  return text;
}

std::string versionText() {
  std::string text = concat("logmill ", LOGMILL_VERSION, " (", kernels().name, ")\nkernels:");
  for (const Kernels* available : availableKernels()) text += concat(" ", available->name);
  return text + "\n";
}

std::vector<Topic> languageTopics() {
  using enum Command;
  constexpr CommandSet kReading = kGroupingCommands + kExplain + kPrintingCommands + kReport;

  std::vector<std::string> webFields(kWebWords.begin(), kWebWords.end());
  for (const Derivation& derivation : derivations()) {
    if (std::ranges::count(webFields, derivation.name) == 0) webFields.emplace_back(derivation.name);
  }
  std::vector<std::string> functions;
  for (const std::string& name : functionNames()) functions.emplace_back(functionNamed(name)->usage);

  return {
      {"Fields",
       "`logmill inspect FILE` lists a file's. Any has _line, _file, and its columns or words as c1, c2 and so on. "
       "NAME? may be in no record.",
       kReading},
      {"Web logs", join(webFields, " "), kReading},
      {"Places", concat(join(kGeoIpFields, " "), ", from ip and --geoip"), kReading},
      {"Visits", concat(join(kVisitFields, " "), "; any other field is that of its first page view"), {kVisits}},
      {"App logs", "time level message pattern exception", kReading},
      {"Functions", concat("+ - * / ", join(functions, " ")), kReading},
      {"Conditions",
       "FIELD alone, or with = != < <= > >= ~ !~ in; joined by and, or, not and brackets. After = a field needs "
       "brackets, and after < a text needs quotes.",
       kReading + kMerge},
      {"Series",
       "A field from the records with the same KEYS, in order of time: AGG over KEYS, prev(f) over KEYS, next(f) over "
       "KEYS, nth over KEYS, count over KEYS within 1m. KEYS is a field, (a,b) or ().",
       kGroupingCommands + kExplain + kPrintingCommands},
      {"Aggregates",
       "count count(COND) pct(COND) distinct(f,...) sum(f) avg(f) min(f) max(f) median(f) p95(f) stddev(f) first(f) "
       "last(f) histogram(f,EDGE,...), each also as in sum(f if COND). Of those: share(AGG) running(AGG) change(AGG) "
       "rate(AGG)",
       kGroupingCommands},
  };
}

}  // namespace logmill
