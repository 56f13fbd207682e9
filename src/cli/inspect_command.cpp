#include "base/text.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/summary.h"
#include "engine/inspection.h"
#include "output/escape.h"

namespace logmill {
namespace {

std::string whyDropped(const Inspection::Failure& failure) {
  const DroppedLine& line = failure.line;
  if (line.reason == Verdict::kMalformed) {
    return concat("expected ", failure.mismatch.expected, "\n", pointAt(line.text, failure.mismatch.offset));
  }
  constexpr std::array<std::string_view, kDropReasons.size()> kMeanings = {"it is over 16 MiB",
                                                                           "",
                                                                           "it lacks a column that the query uses",
                                                                           "a required field is blank",
                                                                           "a value is not a number",
                                                                           "its time cannot be read"};
  return concat(kMeanings.at(indexOf(line.reason)), "\n  ", quote(line.text));
}

std::string fieldsText(const Inspection& file) {
  constexpr std::size_t kWidestName = 30;
  constexpr std::size_t kValuesWidth = 76;
  std::size_t width = 0;
  for (const Inspection::FieldSample& field : file.fields) width = std::max(width, displayWidth(printable(field.name)));
  width = std::min(width, kWidestName);
  std::string text = "\nFields, with sample values:\n";
  for (const auto& [name, values] : file.fields) {
    const std::string label = printable(name);
    text += concat("  ", label, std::string(width - std::min(width, displayWidth(label)) + 2, ' '),
                   values.empty() ? "-" : fitWidth(printable(join(values, "  |  ")), kValuesWidth - width), "\n");
  }
  return file.moreFields > 0 ? concat(text, "  and ", withThousands(file.moreFields), " more\n") : text;
}

std::string asText(const Inspection& file) {
  std::string text = printable(file.name) + "\n";
  if (!file.encodings.empty()) text += concat("  stored as  ", join(file.encodings, ", "), "\n");
  if (file.layout) {
    text += concat("  format     ", file.layout->format, " (", file.evidence, ")\n");
    if (!file.layout->header.empty()) {
      text += concat("  header     ", quote(file.layout->header), "\n");
    } else if (file.layout->columns > 1 && file.layout->fields.empty()) {
      text += "  header     none taken; a query that uses names takes the first row that holds them\n";
    }
  }
  text += concat("  read       ", totalsText(file.counters), "\n", file.fields.empty() ? "" : fieldsText(file));
  for (const Inspection::Failure& failure : file.failures) {
    text += concat("\n", printable(file.name), ":", failure.line.line, ": ", kDropReasons[indexOf(failure.line.reason)],
                   ": ", whyDropped(failure), "\n");
  }
  const std::uint64_t unshown = file.counters.dropped() - file.failures.size();
  return unshown > 0 ? concat(text, "\nand ", withThousands(unshown), " more; a query's --rejects lists them all\n")
                     : text;
}

std::string jsonText(std::string_view text) {
  std::string out;
  appendJson(out, text);
  return out;
}

std::string jsonList(std::vector<std::string> texts) {
  std::transform(texts.begin(), texts.end(), texts.begin(), jsonText);
  return concat("[", join(texts, ","), "]");
}

std::string asJson(const Inspection& file) {
  return concat(R"({"file":)", jsonText(file.name), R"(,"format":)",
                file.layout ? jsonText(file.layout->format) : "null", R"(,"encodings":)", jsonList(file.encodings),
                R"(,"splittable":)", file.isSplittable ? "true" : "false", R"(,"fields":)",
                jsonList(file.layout ? file.layout->fieldNames() : std::vector<std::string>()), R"(,"counters":)",
                countersJson(file.counters), "}");
}

}  // namespace

ExitCode runInspect(const Settings& settings) {
  const OutputFormat format = settings.format.value_or(OutputFormat::kTable);
  const bool isArray = format == OutputFormat::kJson;
  const bool isJson = isArray || format == OutputFormat::kJsonLines;
  if (!isJson && format != OutputFormat::kTable) failUsage("inspect writes table, json or jsonl");
  const Query query = buildQuery(settings.query);
  Listing inputs = checkedInputs(settings, query.filesRead);
  Sink sink(settings.outputPath);
  if (isArray) sink.write("[");
  for (const InputPath& input : inputs.files) {
    const Inspection file = inspect(input, query, settings.input, settings.workspace);
    if (&input != inputs.files.data()) sink.write(isArray ? ",\n" : (isJson ? "" : "\n"));
    sink.write(isJson ? asJson(file) + (isArray ? "" : "\n") : asText(file));
    sink.flush();
    inputs.problems.insert(inputs.problems.end(), file.problems.begin(), file.problems.end());
  }
  if (isArray) sink.write("]\n");
  sink.commit();
  std::for_each(inputs.problems.begin(), inputs.problems.end(), sayError);
  return inputs.problems.empty() ? ExitCode::kDone : ExitCode::kIo;
}

}  // namespace logmill
