#include "base/text.h"
#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "query/presets.h"

namespace logmill {
namespace {

// The command and the options that decide its groups, for saying which query a stored result is from.
std::string describe(const Arguments& arguments) {
  std::vector<std::string> words = {std::string(arguments.command->name)};
  for (const Flag& flag : flags()) {
    const bool namesFields = flag.name == "regex" || flag.name == "extract" || flag.name == "columns";
    if (flag.group <= FlagGroup::kTime || flag.name == "per" || namesFields) appendWords(arguments, flag, words);
  }
  return join(words, " ");
}

void checkSuitsState(const Settings& settings, const Query& query, const Listing& inputs) {
  if (!query.movingIdentity.empty() && !settings.isDelta && query.job != Job::kClean) {
    failUsage(
        "--since and --until need fixed times for running totals, since an age moves from run to run; "
        "give a date, or add --delta");
  }
  for (const InputPath& file : inputs.files) {
    if (file.path != "-" && S_ISREG(file.status.st_mode)) continue;
    failUsage(concat("--state needs files that it can read again, and ",
                     file.path == "-" ? "standard input" : printable(file.path), " is not one"));
  }
}

// With no input to go by, `pv` is whichever variant its options fit.
Query buildPv(const QueryText& text, Variant known, Run& run) {
  if (known != Variant::kUnknown) return buildQuery(text, known);
  if (const Place first = run.scout([](const Layout& layout) { return pvVariantFor(layout).has_value(); });
      first.layout) {
    const std::optional<Variant> variant = pvVariantFor(*first.layout);
    if (!variant) failNoDefault(Job::kPv, *first.layout, first.fileName);
    return buildQuery(text, *variant);
  }
  try {
    return buildQuery(text, Variant::kWeb);
  } catch (const Error&) {
    return buildQuery(text, Variant::kColumns);
  }
}

}  // namespace

ExitCode runQuery(const Settings& settings, const Arguments& arguments) {
  Query query = buildQuery(settings.query);
  const Listing inputs = checkedInputs(settings, query.filesRead);
  std::optional<StateFile> state;
  // A state's totals are held beside the new groups.
  const Workspace workspace = settings.workspace.share(settings.statePath.empty() ? 1 : 2);
  if (!settings.statePath.empty()) {
    checkSuitsState(settings, query, inputs);
    state.emplace(settings.statePath, query, describe(arguments), workspace);
  }
  Delivery delivery(settings);
  InputOptions options = settings.input;
  addNeeds(query, options.format);
  Run run(state ? state->ledger().plan(inputs.files) : wholeFiles(inputs.files), options, workspace);
  Account& account = run.account();
  account.failures = inputs.problems;
  const Variant known = state ? state->variant() : Variant::kUnknown;
  if (query.job == Job::kPv) query = buildPv(settings.query, known, run);

  std::optional<CleanOutput> clean;
  if (query.job == Job::kClean) clean.emplace(query, delivery.options(), delivery.sink());
  {
    const ProgressLine progress(run, delivery.showsProgress());
    run.execute({&query, 1}, {.clean = clean ? &*clean : nullptr,
                              .rejects = delivery.rejects(),
                              .seesOnlyAPart = state || settings.isPartial,
                              .hasHistory = state && state->hasHistory()});
  }
  if (options.reader.isLaterPiece) {
    account.firstDrops = {};  // it does not know the numbers of its lines
    account.counters.files = 0;
  }
  const StoredQuery stored{query.identity, account.counters[Verdict::kUsed] > 0 ? query.variant : known,
                           describe(arguments), query.shape, settings.query.ranking};
  if (state) {
    for (std::string& loss : state->ledger().advance(run.results())) account.warnings.push_back(std::move(loss));
    state->draft(stored, clean ? nullptr : &run.aggregation(0), account.counters);
  }
  if (clean) {
    clean->end();
  } else {
    delivery.writeResult(state && !settings.isDelta ? state->totals() : run.aggregation(0), stored, query.ranking,
                         account);
  }
  return delivery.finish(account, state ? &*state : nullptr);
}

}  // namespace logmill
