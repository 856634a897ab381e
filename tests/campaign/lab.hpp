#pragma once

#include <fstream>

#include "campaign/host_ledger.hpp"
#include "campaign/operations.hpp"
#include "campaign/workspace.hpp"
#include "support/fixtures.hpp"

namespace shoal::campaign {

using shoal::testing::refuses_with;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Event = jobs::Report::Event;

inline Json operator""_json(const char* text, std::size_t size) {
  return Json::parse({text, size});
}

/// A workspace whose hosts do nothing by themselves: the test plays their part. It starts with the simulator
/// "sim", whose parameters are the Float x and the Integer n.
class Lab {
 public:
  using Operation = Json (*)(Workspace&, const Json&);

  Lab() {
    reopen();
    add(Definition::simulator, R"({"name": "sim", "command": "./sim", "parameter_definitions": [
      {"key": "x", "type": "Float", "default": 0}, {"key": "n", "type": "Integer", "default": 1}]})");
  }

  const std::filesystem::path& folder() const { return folder_.path(); }
  Workspace& workspace() { return *workspace_; }
  const std::vector<std::string>& withdrawn() const { return withdrawn_; }

  void reopen(const std::string& name = "data") {
    workspace_.reset();
    workspace_ = std::make_unique<Workspace>(folder() / name, [this](const auto&, auto&, const auto&) {
      return std::make_unique<IdleRunner>(withdrawn_);
    });
  }

  Json operator()(Operation operation, const std::string& request = "{}") {
    return operation(*workspace_, Json::parse(request));
  }
  Json add(Definition kind, const std::string& definition) {
    return add_definition(*workspace_, kind, Json::parse(definition));
  }
  Json edit(Definition kind, const std::string& name, const std::string& changes) {
    return edit_definition(*workspace_, kind,
                           Json::Object{{"name", name}, {"changes", Json::parse(changes)}});
  }
  Json remove(Definition kind, const std::string& name, bool confirmed = true) {
    return remove_definition(*workspace_, kind, Json::Object{{"name", name}, {"confirmed", confirmed}});
  }
  Json show(const std::string& job) { return show_job(*workspace_, Json::Object{{"id", job}}); }
  std::int64_t count(const char* state) { return (*this)(status).at(state).integer(); }

  std::string table(const std::string& request = "{}") {
    std::string text;
    export_results(*workspace_, Json::parse(request), [&](std::string_view piece) { text += piece; });
    return text;
  }
  /// One column of the export in JSON. `keys` are the request's other members.
  Json column(const std::string& name, const std::string& keys = "") {
    const Json rows =
        Json::parse(table(fmt::format(R"({{"format": "json"{}{}}})", keys.empty() ? "" : ", ", keys)));
    Json::Array values;
    for (const Json& row : rows.array()) values.push_back(row.at(name));
    return values;
  }

  HostLedger ledger(const std::string& host = "localhost") {
    return {*workspace_, Snapshot(*workspace_).catalog().host(host).key};
  }
  /// Takes the most urgent kind of jobs.
  std::vector<jobs::Job> claim(std::size_t most = 1000, const std::string& host = "localhost") {
    const std::vector<jobs::Demand> demand = ledger(host).demand();
    if (demand.empty()) return {};
    return ledger(host).claim(demand.front().kind, std::array{most}).at(0).jobs;
  }
  void report(const jobs::Job& job, Event event, jobs::Ending ending = {}) {
    ledger().report(std::array{jobs::Report{job.id, event, std::move(ending)}});
  }
  void finish(const jobs::Job& job, const std::string& output = "{}",
              jobs::Ending ending = {.exit_code = 0}) {
    std::filesystem::create_directories(job.directory);
    std::ofstream(job.directory / "_output.json") << output;
    report(job, Event::ended, std::move(ending));
  }
  /// Sweeps, and ends one run with each of these outputs.
  std::vector<jobs::Job> complete(const std::string& request, const std::vector<std::string>& outputs) {
    (*this)(sweep, request);
    std::vector<jobs::Job> runs = claim(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) finish(runs.at(i), outputs[i]);
    return runs;
  }

 private:
  class IdleRunner final : public jobs::Runner {
   public:
    explicit IdleRunner(std::vector<std::string>& withdrawn) : withdrawn_(withdrawn) {}
    void wake() override {}
    void withdraw(std::vector<std::string> jobs) override {
      withdrawn_.insert(withdrawn_.end(), jobs.begin(), jobs.end());
    }
    std::string peek(const std::string&, const std::string& file, std::size_t) override {
      return "live " + file;
    }

   private:
    std::vector<std::string>& withdrawn_;
  };

  shoal::testing::TemporaryFolder folder_;
  std::vector<std::string> withdrawn_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace shoal::campaign

namespace shoal {

inline void PrintTo(const Json& value, std::ostream* stream) {
  *stream << value.dump(Json::NonFinite::as_words);
}

}  // namespace shoal
