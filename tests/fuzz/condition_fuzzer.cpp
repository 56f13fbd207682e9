// The input is a query, one option to a line, as in `where status=5xx`. After a blank line comes the log to run it on.
#include "commands/job.h"
#include "commands/presets.h"
#include "engine/aggregate_consumer.h"
#include "printing.h"
#include "store/stored_plan.h"

namespace logmill::fuzz {
namespace {

constexpr std::string_view kUsualLog =
    R"(10.0.0.1 - ann [31/Mar/2024:00:59:58 +0000] "GET /a/17?q=%41+b&n=7 HTTP/1.1" 200 512 "https://a.example/" "curl/8"
2001:db8::1 - - [31/Mar/2024:01:00:03 +0000] "POST /Caf\xC3\xA9.css HTTP/2.0" 503 - "-" "-"
10.0.0.1 - - [never] "-" 404 99999999999999999999999999999
)";

struct Command {
  const QueryCommand* definition = queryCommandNamed("query");
  QuerySpec spec{.now = kNowSeconds * kMicrosPerSecond, .tz = "Europe/Berlin"};
};

// A line names a command, or an option of the query and its value.
Command commandIn(std::string_view lines) {
  Command command;
  while (!lines.empty()) {
    std::string_view value = takeUntil(lines, '\n');
    const std::string_view name = takeUntil(value, ' ');
    if (const QueryCommand* const named = queryCommandNamed(name);
        named != nullptr && named->operation != Operation::kPrintRecords)
      command.definition = named;
    const auto* const option = std::ranges::find(kSpecOptions, name, &SpecOption::name);
    // The name of a zone could be the path of any file.
    if (option == kSpecOptions.end() || name.ends_with("tz")) continue;
    std::vector<std::string> values = option->get(command.spec).value_or(std::vector<std::string>());
    values.emplace_back(value);
    option->set(command.spec, std::move(values));
  }
  command.spec.operation = command.definition->operation;
  return command;
}

void requireStorable(const Plan& plan, const StoredPlan& stored) {
  const std::string bytes = stored.encode();
  std::string again;
  Plan restored;
  require(unlessRefused([&] {
            const StoredPlan read = StoredPlan::decode(ByteReader(bytes));
            again = read.encode();
            restored = read.planGroups();
          }) &&
              again == bytes,
          "a query that can be typed can be stored and read back");
  const auto meaning = [](const ValueColumn& value) { return value.expression.canonical; };
  require(std::ranges::equal(restored.schema().values, plan.schema().values, {}, meaning, meaning),
          "a stored column means what it did");
}

void fuzzCondition(std::string_view input) {
  const OutputOptions output = outputChosenBy(input.size());
  const Command command = commandIn(takeSection(input, "\n\n"));
  if (command.spec.operation == Operation::kExplain && !command.spec.every.empty())
    return;  // It does not take --every.
  if (!command.spec.compare.empty() && (command.spec.since.empty() || command.spec.operation == Operation::kExplain))
    return;  // The command line refuses these.
  const ParsedQuery query = parseQuery(command.spec);

  const MemoryFile log(input.empty() ? kUsualLog : input);
  JobOptions options{.budget = roomyBudget()};
  options.input.reader.chunkBytes = 8 * kKiB;
  if (input.empty()) options.input.format.format = "access";
  Job job(*command.definition, query, options, {{{log.input()}, {}}});
  requireStorable(job.plan(), job.storedPlan());

  AggregateConsumer grouping(job.plan(), job.budget());
  job.start({&grouping}, {});
  job.read();
  finishAndPrint(job.plan(), *grouping.take(), output);
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace logmill::fuzz;
  unlessRefused([&] { fuzzCondition(textOf(data, size)); });
  return 0;
}
