// The commands and their options. The parser, the help, the man page and the completions are all made from these.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"

namespace logmill {

enum class Command : std::uint8_t {
  kQuery,
  kSearch,
  kClean,
  kPv,
  kSitecount,
  kRespsize,
  kWordcount,
  kVisits,
  kPatterns,
  kExplain,
  kInspect,
  kMerge,
  kReport,
  kGenerate,
};

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::string_view details;
  std::array<std::string_view, 3> examples;
};

std::span<const CommandInfo> commands();

class CommandSet {
 public:
  constexpr CommandSet(std::initializer_list<Command> members) {
    for (const Command member : members) bits_ |= bitOf(member);
  }
  // NOLINTNEXTLINE(google-explicit-constructor): one command stands for the set of just that command.
  constexpr CommandSet(Command member) : bits_(bitOf(member)) {}
  constexpr CommandSet operator+(CommandSet others) const {
    others.bits_ |= bits_;
    return others;
  }
  [[nodiscard]] constexpr bool has(Command command) const { return (bits_ & bitOf(command)) != 0; }

 private:
  static constexpr unsigned bitOf(Command command) { return 1U << static_cast<unsigned>(command); }
  unsigned bits_ = 0;
};

// These commands group records by keys and compute the aggregates of --agg.
inline constexpr CommandSet kGroupingCommands = {Command::kPv,        Command::kSitecount, Command::kRespsize,
                                                 Command::kWordcount, Command::kQuery,     Command::kVisits,
                                                 Command::kPatterns};

inline constexpr CommandSet kPrintingCommands = {Command::kSearch, Command::kClean};

// Returns the names of the commands in `among`, or of all commands.
std::vector<std::string> commandNames(const CommandSet* among = nullptr);

// The headings under which the help lists options, in the order of `titleOf` in help.cpp.
enum class FlagSection : std::uint8_t {
  kRecords,
  kColumns,
  kWords,
  kVisitors,
  kFilter,
  kTime,
  kOrder,
  kInput,
  kOutput,
  kLines,
  kStored,
  kRun,
  kDrivers,  // Only the man page shows this section.
};

struct Flag {
  FlagSection section;
  char letter;  // The short name, or 0.
  std::string_view name;
  // The placeholder for the value, such as FILE, or empty for a switch. If an option is repeated, LIST values are
  // joined, and every COND counts, as does any value whose help says so. Otherwise the last value wins.
  std::string_view value;
  CommandSet commands;
  std::string_view help;

  [[nodiscard]] bool mayRepeat() const { return value == "LIST" || value == "COND" || contains(help, "may repeat"); }
  [[nodiscard]] bool takesPath() const { return value == "FILE" || value == "DIR"; }
  // Whether the option decides how records are read, so that another command needs it too to see the same records.
  [[nodiscard]] bool shapesRecords() const {
    return section == FlagSection::kTime || section == FlagSection::kInput || name == "set" || name == "each";
  }
  // Returns the short name, if there is one, and the long name, such as "-g,--by".
  [[nodiscard]] std::string spellings(std::string_view separator) const;
  // Returns the option as the help shows it, such as "-g, --by LIST".
  [[nodiscard]] std::string synopsis() const;
  [[nodiscard]] std::string description() const;
  // Returns the allowed values if there is a fixed set of them, and otherwise nothing.
  [[nodiscard]] std::vector<std::string> choices() const;
};

}  // namespace logmill
