#include "campaign/queries/sheets.hpp"

#include <algorithm>

#include "campaign/operations.hpp"
#include "core/terminal.hpp"

namespace shoal::campaign {
namespace {

constexpr std::chrono::seconds keeper_pause{2};
constexpr std::size_t most_wanted_results = 32;

}  // namespace

void keep_queries_ready(Workspace& workspace) {
  workspace.sheets().keep_ready();
}

void Sheets::keep_ready() {
  keeper_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    try {
      do {
        const std::size_t count = Snapshot(workspace_).catalog().simulators.size();
        for (std::size_t i = 0; i < count && !stop.stop_requested(); ++i) {
          SheetView view(workspace_);
          const std::vector<Executable>& simulators = view.snapshot().catalog().simulators;
          if (i < simulators.size()) view.jobs(simulators[i], {});
        }
      } while (!never.wait_for(lock, stop, keeper_pause, [&] { return stop.stop_requested(); }));
    } catch (const std::exception& error) {
      print_note(error.what());
    }
  });
}

bool Sheets::has(Key executable) {
  const std::scoped_lock lock(keys_mutex_);
  return std::ranges::count(keys_, executable) > 0;
}

SheetView::SheetView(Workspace& workspace)
    : sheets_(workspace.sheets()),
      lock_(sheets_.mutex_),
      revision_(workspace.journal().revision()),
      snapshot_(workspace) {
  std::erase_if(sheets_.books_, [&](const auto& book) {
    return std::ranges::count(snapshot_.catalog().simulators, book.first, &Record::key) == 0;
  });
}

const JobSheet& SheetView::jobs(const Executable& executable, std::span<const Subject> subjects) {
  Sheets::Book& own = book(snapshot_.catalog().simulator_of(executable));
  std::vector<Subject> wanted;
  std::ranges::copy_if(subjects, std::back_inserter(wanted),
                       [](const Subject& subject) { return subject.source == Subject::Source::result; });
  if (const auto known = own.jobs.find(executable.key); known != own.jobs.end()) {
    const JobSheet& sheet = known->second;
    if (std::ranges::all_of(wanted, [&](const Subject& subject) { return sheet.column(subject); }))
      return sheet;
    for (const Subject& earlier : sheet.wanted()) {
      if (wanted.size() < most_wanted_results) wanted.push_back(earlier);
    }
    own.jobs.erase(known);
  }
  const JobSheet& sheet =
      own.jobs.try_emplace(executable.key, snapshot_, executable, own.sets, std::move(wanted)).first->second;
  const std::scoped_lock lock(sheets_.keys_mutex_);
  if (std::ranges::count(sheets_.keys_, executable.key) == 0) sheets_.keys_.push_back(executable.key);
  return sheet;
}

Sheets::Book& SheetView::book(const Executable& simulator) {
  std::unique_ptr<Sheets::Book>& place = sheets_.books_[simulator.key];
  if (place && std::ranges::count(caught_up_, simulator.key) > 0) return *place;
  // It is out of its place meanwhile, so that an exception leaves no sheet half made.
  std::unique_ptr<Sheets::Book> book = std::move(place);
  if (!book || !catch_up(*book, simulator)) {
    book.reset();
    book = std::make_unique<Sheets::Book>(Sheets::Book{0, SetSheet(snapshot_, simulator)});
  }
  book->revision = revision_;
  caught_up_.push_back(simulator.key);
  return *(place = std::move(book));
}

bool SheetView::catch_up(Sheets::Book& book, const Executable& simulator) const {
  std::optional<std::vector<Touch>> touches = snapshot_.workspace().journal().since(book.revision);
  const auto is_mostly_removed = [](std::int64_t rows, std::int64_t left) { return rows > 2 * left + 1000; };
  if (!touches || book.sets.parameters().size() != simulator.parameters.size() ||
      is_mostly_removed(book.sets.size(), snapshot_.set_count(simulator))) {
    return false;
  }
  std::erase_if(book.jobs, [&](const auto& entry) {
    const auto& [key, sheet] = entry;
    const std::vector<Executable>& analyzers = snapshot_.catalog().analyzers;
    const auto analyzer = std::ranges::find(analyzers, key, &Record::key);
    if (key == simulator.key) return is_mostly_removed(sheet.size(), snapshot_.counts(simulator).total());
    return analyzer == analyzers.end() || analyzer->parameters.size() != sheet.own_parameter_count() ||
           is_mostly_removed(sheet.size(), snapshot_.counts(*analyzer).total());
  });
  for (auto& [key, sheet] : book.jobs) sheet.add_new_results(snapshot_);

  std::erase_if(*touches, [&](const Touch& touch) {
    return touch.job ? !book.jobs.contains(touch.executable) : touch.executable != simulator.key;
  });
  std::ranges::sort(*touches, {}, [](const Touch& touch) { return std::tie(touch.set, touch.job); });
  touches->erase(std::ranges::unique(*touches).begin(), touches->end());
  for (const Touch& touch : *touches) {
    if (touch.job) {
      book.jobs.at(touch.executable).reread(snapshot_, touch.set, touch.job);
    } else {
      book.sets.reread(snapshot_, touch.set);
    }
  }
  return true;
}

}  // namespace shoal::campaign
