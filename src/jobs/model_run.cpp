#include "jobs/model_run.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "core/error.hpp"
#include "jobs/directory.hpp"

namespace shoal::jobs {
namespace {

constexpr std::size_t most_fault_bytes = 8000;

void append_numbers(const std::string& key, const Json& value, Vector& numbers) {
  if (value.is_number()) return numbers.push_back(value.number());
  if (!value.is_array()) throw InputError("the input {} must be a number or a list of numbers", key);
  for (const Json& item : value.array()) append_numbers(key, item, numbers);
}

/// The names share out all numbers in order. Failing that, each may stand for one output vector.
Json result_of(const ResultKeys& keys, const Vectors& outputs) {
  Json::Object result;
  if (const Vector numbers = join(outputs); numbers.size() == numbers_in(keys)) {
    auto next = numbers.begin();
    for (const ResultKey& key : keys) {
      const Vector own(next, next + static_cast<std::ptrdiff_t>(key.numbers()));
      result.emplace_back(key.name, key.size ? Json(own) : Json(own.front()));
      next += std::ssize(own);
    }
    return result;
  }
  const auto fits = [](const ResultKey& key, const Vector& own) {
    return !key.size || *key.size == own.size();
  };
  if (!std::ranges::equal(keys, outputs, fits)) {
    throw InputError("the model returned {} numbers, but outputs names {}; write a list as \"curve[20]\"",
                     join(outputs).size(), numbers_in(keys));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const bool is_number = !keys[i].size && outputs[i].size() == 1;
    result.emplace_back(keys[i].name, is_number ? Json(outputs[i].front()) : Json(outputs[i]));
  }
  return result;
}

std::string date_of(TimePoint time) {
  const std::time_t then = std::chrono::system_clock::to_time_t(
      std::chrono::system_clock::now() -
      std::chrono::duration_cast<std::chrono::system_clock::duration>(Clock::now() - time));
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S +0000", gmtime_r(&then, &parts))};
}

}  // namespace

Request request_for(const ModelCall& call, const Job& job) {
  const Json values = Json::parse(job.input_json.value());
  Request request{.model = call.model};
  for (const std::vector<std::string>& keys : call.inputs) {
    Vector& numbers = request.inputs.emplace_back();
    for (const std::string& key : keys) append_numbers(key, values.at(key), numbers);
  }
  Json::Object config = call.config.object();
  for (const auto& [key, value] : values.object()) {
    const auto has_it = [&, &name = key](const auto& keys) { return std::ranges::count(keys, name) > 0; };
    if (key != "_seed" && std::ranges::none_of(call.inputs, has_it)) config.emplace_back(key, value);
  }
  if (!call.seed_key.empty()) config.emplace_back(call.seed_key, values.at("_seed"));
  request.config = std::move(config);
  return request;
}

Ending record_run(const ModelCall& call, const Job& job, const Outcome& outcome, const std::string& version,
                  const std::string& hostname) {
  furnish(job.directory, job, {}, {}, nullptr);
  std::string fault;
  if (const auto* error = std::get_if<ModelError>(&outcome.result)) {
    fault = fmt::format("the model answered {}: {}", error->type, error->message);
  } else if (const auto* lost = std::get_if<WorkerLost>(&outcome.result)) {
    fault = lost->message;
  } else {
    try {
      put_file(job.directory / "_output.json",
               result_of(call.outputs, std::get<Vectors>(outcome.result)).dump(Json::NonFinite::as_words));
    } catch (const InputError& misfit) {
      fault = misfit.what();
    }
  }
  Json::Object status{{"started_at", date_of(outcome.started)},
                      {"hostname", hostname},
                      {"rc", fault.empty() ? Json(0) : Json()},
                      {"finished_at", date_of(outcome.finished)},
                      {"id", job.id}};
  if (!fault.empty()) {
    put_file(job.directory / "_stderr.txt", fault + '\n');
    status.emplace_back("error", fmt::format("{:.{}}", fault, most_fault_bytes));
  }
  if (!version.empty()) put_file(job.directory / "_version.txt", version + '\n');
  put_file(job.directory / "_time.txt",
           fmt::format("real {:.6f}\n", seconds(outcome.finished - outcome.started)));
  put_file(job.directory / "_status.json", Json(std::move(status)).dump());
  return ending_in(job.directory, job.id).value_or(Ending{.fault = fault});
}

}  // namespace shoal::jobs
