#include "campaign/inputs.hpp"
#include "campaign/job_views.hpp"
#include "campaign/operations.hpp"
#include "campaign/queries/choice.hpp"
#include "campaign/queries/page.hpp"
#include "campaign/queries/ranking.hpp"
#include "campaign/sets.hpp"

// A page in the order of the sets is a short walk through the database. Any other comes from the sheets.
namespace shoal::campaign {
namespace {

/// One more than the page holds, which tells whether another follows.
Rows page_of(Rows rows, const Page& page, const auto& precedes) {
  return ranked(std::move(rows), page.offset(), page.limit() + 1, precedes);
}

Column column_of(Row size, const auto& number_in) {
  Column column;
  column.reserve(size);
  for (Row row = 0; row < size; ++row) {
    column.clear(row);
    column.set(row, static_cast<std::int64_t>(number_in(row)));
  }
  return column;
}

Json jobs_from_sheets(Workspace& workspace, const Fields& request, Page page) {
  SheetView sheets(workspace);
  const Snapshot& view = sheets.snapshot();
  const Selection selection = Selection::only_in(view, request);
  std::vector<Subject> sorted;
  if (page.sort() == "finished_at") {
    sorted.push_back({Subject::Source::job, JobRow::finished_at});
  } else if (!page.sort().empty() && page.sort() != "id" && page.sort() != "status") {
    sorted.push_back(within("sort", [&] { return Subjects(view, selection.executable()).at(page.sort()); }));
  }
  const Choice choice(sheets, selection, sorted);
  const JobSheet& jobs = choice.jobs();
  const auto set_of = [&](Row job) -> const Id& { return choice.sets().id(jobs.set(job)); };
  Rows rows = choice.chosen_jobs(choice.chosen_sets());
  const std::size_t total = rows.size();
  if (page.after().first)
    std::erase_if(rows, [&](Row row) {
      return std::tie(set_of(row), jobs.id(row)) <= std::tie(page.after().first, page.after().second);
    });

  const auto in_order = [&](Row a, Row b) { return jobs.precedes(a, b); };
  if (page.sort().empty()) {
    rows = page_of(std::move(rows), page, in_order);
  } else if (page.sort() == "id") {
    if (page.descends()) std::ranges::reverse(rows);  // Then most are in order already.
    rows = page_of(std::move(rows), page, [&](Row a, Row b) {
      return page.descends() ? jobs.id(b) < jobs.id(a) : jobs.id(a) < jobs.id(b);
    });
  } else {
    const Column statuses =
        column_of(sorted.empty() ? jobs.size() : 0, [&](Row job) { return jobs.status(job); });
    const bool is_of_sets = !sorted.empty() && sorted[0].source == Subject::Source::set;
    const auto place = [&](Row job) { return is_of_sets ? jobs.set(job) : job; };
    rows = page_of(
        std::move(rows), page,
        by_column(sorted.empty() ? statuses : choice.column(sorted[0]), page.descends(), place, in_order));
  }
  JobDescriber describer(view);
  for (const Row row : rows)
    page.offer(set_of(row), jobs.id(row), [&] { return describer.describe(jobs.id(row)); });
  return std::move(page).reply(total);
}

Rows page_of_sets(Rows rows, const Page& page, const Choice& choice, const std::vector<Subject>& sorted) {
  const SetSheet& sets = choice.sets();
  const auto in_order = [&](Row a, Row b) { return sets.precedes(a, b); };
  if (page.sort().empty() || page.sort() == "id") {
    if (page.descends()) std::ranges::reverse(rows);
    return page_of(std::move(rows), page,
                   [&](Row a, Row b) { return page.descends() ? in_order(b, a) : in_order(a, b); });
  }
  const auto by = [&](const Column& column) {
    return page_of(std::move(rows), page, by_column(column, page.descends(), std::identity{}, in_order));
  };
  if (!sorted.empty())
    return sorted[0].source == Subject::Source::set ? by(choice.column(sorted[0]))
                                                    : by(choice.means(sorted[0]));
  Rows runs(sets.size());
  for (Row job = 0; job < choice.jobs().size(); ++job)
    runs[choice.jobs().set(job)] += choice.jobs().exists(job) ? 1 : 0;
  return by(column_of(sets.size(), [&](Row set) { return runs[set]; }));
}

Json sets_from_sheets(Workspace& workspace, const Fields& request, Page page) {
  SheetView sheets(workspace);
  const Snapshot& view = sheets.snapshot();
  const Selection selection = Selection::only_in(view, request);
  const Subjects subjects(view, selection.executable());
  const std::vector<std::string> names = request.texts("means");
  std::vector<Subject> sorted, needed = subjects.values(names);
  if (!page.sort().empty() && page.sort() != "id" && page.sort() != "runs")
    needed.push_back(sorted.emplace_back(within("sort", [&] { return subjects.at(page.sort()); })));
  const Choice choice(sheets, selection, needed);
  const SetSheet& sets = choice.sets();

  Rows rows = choice.sets_with_passing_means();
  const std::size_t total = rows.size();
  if (page.after().first) std::erase_if(rows, [&](Row set) { return sets.id(set) <= page.after().first; });
  rows = page_of_sets(std::move(rows), page, choice, sorted);

  Rows places(sets.size(), no_row), jobs;
  for (Row place = 0; place < rows.size(); ++place) places[rows[place]] = place;
  for (Row job = 0; job < choice.jobs().size(); ++job) {
    if (places[choice.jobs().set(job)] != no_row && choice.jobs().exists(job)) jobs.push_back(job);
  }
  const Tally tally(choice.jobs(), jobs, places, rows.size(), choice.columns(subjects.values(names)),
                    Tally::NonFinite::spoils_the_mean);
  for (const Row row : rows) {
    const Id& id = sets.id(row);
    page.offer(id, {}, [&] {
      const Executable& simulator = selection.simulator();
      Json::Object set =
          describe_set(view, simulator, {id, set_parameters(view, simulator, id)}, tally.counts(places[row]));
      if (request.has("means")) set.emplace_back("means", tally.describe_values(places[row], names));
      return set;
    });
  }
  return std::move(page).reply(total);
}

}  // namespace

Json list_jobs(Workspace& workspace, const Json& request) {
  const Fields fields(request, joined({Selection::keys(), Page::keys()}));
  Page page(fields);
  if (page.needs_sheets()) return jobs_from_sheets(workspace, fields, std::move(page));
  const Snapshot view(workspace);
  Selection selection = Selection::only_in(view, fields);
  if (page.is_helped_by_sheets(selection)) return jobs_from_sheets(workspace, fields, std::move(page));
  selection.start_after(page.after().first, page.after().second);
  JobDescriber describer(view);
  selection.for_each(Selection::Detail::brief, [&](const SetRow& set, const JobRow& brief) {
    const Id id = Id::stored(brief.text(JobRow::id));
    return page.offer(set.id, id, [&] { return describer.describe(set, job_row(view, id)); });
  });
  return std::move(page).reply();
}

Json list_sets(Workspace& workspace, const Json& request) {
  const Fields given(request, joined({{"simulator", "ids", "where", "filter", "means"}, Page::keys()}));
  const Json renamed = with_ids_as_sets(request);
  const Fields fields(renamed, joined({Selection::keys(), {"means"}, Page::keys()}));
  Page page(given);
  if (page.needs_sheets() || fields.has("means")) return sets_from_sheets(workspace, fields, std::move(page));
  const Snapshot view(workspace);
  Selection selection = Selection::only_in(view, fields);
  if (page.is_helped_by_sheets(selection) || !selection.criteria().job_conditions.empty())
    return sets_from_sheets(workspace, fields, std::move(page));
  selection.start_after(page.after().first, {});
  const Executable& simulator = selection.simulator();
  selection.for_each_set([&](const SetRow& set) {
    return page.offer(set.id, {},
                      [&] { return describe_set(view, simulator, set, view.counts(simulator, set.id)); });
  });
  return std::move(page).reply();
}

}  // namespace shoal::campaign
