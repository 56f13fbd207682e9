#include "cli/options/help.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "cli/options/flag_table.h"
#include "format/schema.h"
#include "functions/catalog.h"
#include "functions/geoip.h"
#include "plan/definitions.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

constexpr std::string_view kTagline = "fast, exact answers to questions about logs";
constexpr std::string_view kManualKinds = "man bash zsh fish";
constexpr std::size_t kHelpWidth = 80;

std::string_view titleOf(FlagSection section) {
  constexpr std::array kTitles = {"Search and context",
                                  "Grouping and columns",
                                  "Words and patterns",
                                  "Visits (sessions)",
                                  "Filters",
                                  "Time",
                                  "Sorting and limits",
                                  "Input",
                                  "Output",
                                  "Bad lines and the summary",
                                  "Cron, tail -f and many machines",
                                  "CPU and memory",
                                  "For drivers that spread a command over machines"};
  return kTitles.at(static_cast<std::size_t>(section));
}

// One paragraph of the short guide to the query language, and the commands whose help shows it.
struct Topic {
  std::string_view title;
  std::string text;
  CommandSet commands;
};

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
       "`logmill inspect FILE` lists the fields of a file. Every file has _line, _file, and its columns or words as "
       "c1, c2 and so on. Write NAME? for a field that a file may not have.",
       kReading},
      {"Web logs", join(webFields, " "), kReading},
      {"GeoIP", concat(join(kGeoIpFields, " "), ", from ip and --geoip"), kReading},
      {"Visits", concat(join(kVisitFields, " "), "; any other field comes from the visit's first page view"), kVisits},
      {"App logs", "time level message pattern exception", kReading},
      {"Functions", concat("+ - * / ", join(functions, " ")), kReading},
      {"Join", "lookup(f,'FILE',COLUMN) finds f in the first column of a table, like LEFT JOIN.", kReading},
      {"Conditions",
       "= != < <= > >= in, and ~ !~ for a regex. Combine them with and, or, not and parentheses. FIELD alone tests "
       "that it has a value, and FIELD=null that it is missing (NULL). To compare two fields, write a=(b). After < or "
       ">, a text needs quotes.",
       kReading + kMerge},
      {"Series",
       "Window functions, on the records with the same KEYS in order of time: AGG over KEYS, prev(f) over KEYS, "
       "next(f) over KEYS, nth over KEYS, count over KEYS within 1m. KEYS is a field, (a,b) or ().",
       kGroupingCommands + kExplain + kPrintingCommands},
      {"Aggregates",
       "count count(COND) pct(COND) distinct(f,...) sum(f) avg(f) min(f) max(f) median(f) p95(f) stddev(f) first(f) "
       "last(f) histogram(f,EDGE,...). Each can take a condition, as in sum(f if COND). On top of an aggregate: "
       "share(AGG) running(AGG) change(AGG) rate(AGG)",
       kGroupingCommands},
  };
}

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

std::string roff(std::string_view text) {
  return absl::StrReplaceAll(std::string(text),
                             {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"~", "\\(ti"}, {"^", "\\(ha"}});
}

std::string manPage() {
  std::string page =
      concat(".TH LOGMILL 1 \"\" \"logmill ", LOGMILL_VERSION, "\"\n.SH NAME\nlogmill \\- ", kTagline, R"(
.SH SYNOPSIS
.B logmill
.I COMMAND
.RI [ OPTION ...]
.RI [ FILE | DIR ...]
.SH DESCRIPTION
The format and compression of each file are detected.
With no file, or with \-, standard input is read.
Every line is counted as used, filtered, skipped, or dropped for a reason.
.SH LANGUAGE
)");
  for (const Topic& topic : languageTopics()) page += concat(".TP\n.B ", topic.title, "\n", roff(topic.text), "\n");
  page += ".SH COMMANDS\n";
  for (const CommandInfo& info : commands()) {
    page += concat(".TP\n.B ", info.name, "\n", roff(info.summary), ".\n", roff(info.details), "\n.IP\n.EX\n");
    for (const std::string_view example : info.examples) page += roff(example) + "\n";
    page += ".EE\n";
  }
  page +=
      ".SH OPTIONS\nOptions may stand anywhere.\n.B logmill COMMAND \\-\\-help\nlists those that a command takes.\n";
  std::optional<FlagSection> section;
  for (const Flag& flag : kFlags) {
    if (std::exchange(section, flag.section) != flag.section) page += concat(".SS ", titleOf(flag.section), "\n");
    page += concat(".TP\n.B ", roff(flag.synopsis()), "\n", roff(flag.description()), ".\n");
  }
  return page + R"(.SH EXIT STATUS
.IP 0
Done.
.IP 1
A file could not be read or written, or was cut off.
.IP 2
A mistake in the command.
.IP 3
More lines were dropped than \-\-max\-dropped allows.
.IP 4
\-\-fail\-if matched.
.SH ENVIRONMENT
TZ is the local time zone, TMPDIR is the folder for temporary files, and NO_COLOR turns colour off.
)";
}

std::string bashCompletion() {
  std::string script = concat(R"(_logmill() {
  local current=${COMP_WORDS[COMP_CWORD]} command= words= word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in )",
                              join(commandNames(), "|"), R"() command=$word && break ;; esac
  done
  case ${COMP_WORDS[COMP_CWORD - 1]} in
)");
  for (const Flag& flag : kFlags) {
    if (flag.value.empty()) continue;
    const std::string choices = join(flag.choices(), " ");
    script +=
        concat("  ", flag.spellings("|"), ") ", choices.empty() ? "return" : concat("words='", choices, "'"), " ;;\n");
  }
  script += concat("  esac\n  [[ $words ]] || case $command,$current in\n  ,*) words='", join(commandNames(), " "),
                   "' ;;\n  generate,*) words='", kManualKinds, "' ;;\n");
  for (const CommandInfo& info : commands()) {
    script += concat("  ", info.name, ",-*) words='--help");
    for (const Flag& flag : kFlags) script += flag.commands.has(info.command) ? concat(" --", flag.name) : "";
    script += "' ;;\n";
  }
  return script + R"(  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _logmill logmill
)";
}

std::string zshCompletion() {
  const auto quoted = [](std::string_view text) {
    return absl::StrReplaceAll(std::string(text), {{"'", "'\\''"}, {":", "\\:"}, {"\\", "\\\\"}});
  };
  std::string script = "#compdef logmill\nif ((CURRENT == 2)); then\n  local -a names=(\n";
  for (const CommandInfo& info : commands()) script += concat("    '", info.name, ":", quoted(info.summary), "'\n");
  script += "  )\n  _describe command names\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n";
  for (const CommandInfo& info : commands()) {
    script += concat(info.name, ") _arguments -s -S \\\n");
    for (const Flag& flag : kFlags) {
      if (!flag.commands.has(info.command)) continue;
      const std::string choices = join(flag.choices(), " ");
      const std::string action = flag.takesPath() ? "_files" : (choices.empty() ? " " : concat("(", choices, ")"));
      const std::string spellings = flag.spellings(",");
      script += concat("  '*'", flag.letter != 0 ? concat("{", spellings, "}") : spellings, "'[", quoted(flag.help),
                       "]", flag.value.empty() ? "" : concat(":", flag.value, ":", action), "' \\\n");
    }
    script +=
        info.command == Command::kGenerate ? concat("  ':kind:(", kManualKinds, ")' ;;\n") : "  '*:file:_files' ;;\n";
  }
  return script + "esac\n";
}

std::string fishCompletion() {
  const auto quoted = [](std::string_view text) {
    return concat("'", absl::StrReplaceAll(std::string(text), {{"'", "\\'"}, {"\\", "\\\\"}}), "'");
  };
  const auto after = [](const std::string& names) {
    return concat("complete -c logmill -n '__fish_seen_subcommand_from ", names, "'");
  };
  std::string script = concat(after("generate"), " -f -a '", kManualKinds, "'\n");
  for (const CommandInfo& info : commands()) {
    script +=
        concat("complete -c logmill -n __fish_use_subcommand -f -a ", info.name, " -d ", quoted(info.summary), "\n");
  }
  for (const Flag& flag : kFlags) {
    script += concat(after(join(commandNames(&flag.commands), " ")), " -l ", flag.name, " -d ", quoted(flag.help));
    if (flag.letter != 0) script += concat(" -s ", flag.letter);
    if (!flag.value.empty()) script += flag.takesPath() ? " -r" : concat(" -x -a '", join(flag.choices(), " "), "'");
    script += "\n";
  }
  return script;
}

}  // namespace

std::string generalHelp() {
  constexpr std::size_t kIndent = 13;
  std::string text =
      concat("logmill: ", kTagline, "\n\nUsage: logmill COMMAND [OPTION...] [FILE|DIR...]\n\nCommands:\n");
  for (const CommandInfo& info : commands()) text += paragraph(concat("  ", info.name), kIndent, info.summary);
  text += "\nExamples:\n";
  constexpr CommandSet kShown = {Command::kQuery, Command::kSearch, Command::kReport};
  for (const CommandInfo& info : commands()) {
    if (kShown.has(info.command)) text += concat("  ", info.examples[0], "\n");
  }
  return concat(
      text, "\n",
      paragraph("", 0,
                "The format and compression of each file are detected. With no file, or with -, standard input is "
                "read. @FILE stands for the arguments in FILE. `logmill COMMAND --help` lists a command's options."));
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

  std::optional<FlagSection> section;
  for (const Flag& flag : kFlags) {
    if (!flag.commands.has(info.command) || flag.section == FlagSection::kDrivers) continue;
    if (std::exchange(section, flag.section) != flag.section) text += concat("\n", titleOf(flag.section), ":\n");
    text += paragraph(concat(flag.letter != 0 ? "  " : "      ", flag.synopsis()), kIndent, flag.description());
  }
  return text;
}

std::string versionText() {
  std::string text = concat("logmill ", LOGMILL_VERSION, " (", kernels().name, ")\nkernels:");
  for (const Kernels* available : availableKernels()) text += concat(" ", available->name);
  return text + "\n";
}

std::string generateManual(std::string_view kind) {
  if (kind == "man") return manPage();
  if (kind == "bash") return bashCompletion();
  if (kind == "zsh") return zshCompletion();
  if (kind == "fish") return fishCompletion();
  failUsage(concat("generate takes one of: ", kManualKinds));
}

}  // namespace logmill
