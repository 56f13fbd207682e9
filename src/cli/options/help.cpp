#include "cli/options/help.h"

#include <algorithm>
#include <utility>

#include "base/text/text.h"
#include "cli/options/flag_table.h"
#include "cli/options/language.h"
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

std::string synopsisOf(const Flag& flag) {
  return concat(flag.letter != 0 ? concat("-", flag.letter, ", ") : "", "--", flag.name, flag.value.empty() ? "" : " ",
                flag.value);
}

std::string generalHelp() {
  constexpr std::size_t kIndent = 13;
  std::string text =
      concat("logmill: ", kTagline, "\n\nUsage: logmill COMMAND [OPTION...] [FILE|DIR...]\n\nCommands:\n");
  for (const CommandInfo& info : commands()) text += paragraph(concat("  ", info.name), kIndent, info.summary);
  text += "\nExamples:\n";
  for (const CommandInfo& info : commands()) {
    if (CommandSet{Command::kRespsize, Command::kQuery, Command::kReport}.has(info.command)) {
      text += concat("  ", info.examples[0], "\n");
    }
  }
  return concat(text, "\n",
                paragraph("", 0,
                          "The format and compression of each file are detected. With no file, or with -, standard "
                          "input is read. `logmill COMMAND --help` lists a command's options."));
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
    text += paragraph(concat(flag.letter != 0 ? "  " : "      ", synopsisOf(flag)), kIndent, flag.description());
  }
  return text;
}

std::string versionText() {
  std::string text = concat("logmill ", LOGMILL_VERSION, " (", kernels().name, ")\nkernels:");
  for (const Kernels* available : availableKernels()) text += concat(" ", available->name);
  return text + "\n";
}

}  // namespace logmill
