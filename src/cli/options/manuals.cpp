// The man page and the completion scripts.
#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "cli/options/flag_table.h"
#include "cli/options/flags.h"
#include "cli/options/help.h"

namespace logmill {
namespace {

using Replacements = std::initializer_list<std::pair<char, std::string_view>>;

std::string replaced(std::string_view text, Replacements replacements) {
  std::string out;
  for (const char c : text) {
    const auto* found = std::find_if(replacements.begin(), replacements.end(), [c](auto r) { return r.first == c; });
    out += found == replacements.end() ? std::string_view(&c, 1) : found->second;
  }
  return out;
}

std::string roff(std::string_view text) {
  return replaced(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'~', "\\(ti"}, {'^', "\\(ha"}});
}

std::string manualKinds() { return join(kManualKinds, " "); }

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
  std::string_view section;
  for (const Flag& flag : kFlags) {
    const std::string_view title = kFlagSectionTitles.at(static_cast<std::size_t>(flag.section));
    if (std::exchange(section, title) != title) page += concat(".SS ", title, "\n");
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
TZ is the local zone, TMPDIR is where to spill, and NO_COLOR turns colour off.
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
                   "' ;;\n  generate,*) words='", manualKinds(), "' ;;\n");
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
    return replaced(text, {{'\'', "'\\''"}, {':', "\\:"}, {'\\', "\\\\"}});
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
        info.command == Command::kGenerate ? concat("  ':kind:(", manualKinds(), ")' ;;\n") : "  '*:file:_files' ;;\n";
  }
  return script + "esac\n";
}

std::string fishCompletion() {
  const auto quoted = [](std::string_view text) {
    return concat("'", replaced(text, {{'\'', "\\'"}, {'\\', "\\\\"}}), "'");
  };
  const auto after = [](const std::string& names) {
    return concat("complete -c logmill -n '__fish_seen_subcommand_from ", names, "'");
  };
  std::string script = concat(after("generate"), " -f -a '", manualKinds(), "'\n");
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

std::string generateManual(std::string_view kind) {
  if (kind == "man") return manPage();
  if (kind == "bash") return bashCompletion();
  if (kind == "zsh") return zshCompletion();
  if (kind == "fish") return fishCompletion();
  failUsage(concat("generate takes one of: ", manualKinds()));
}

}  // namespace logmill
