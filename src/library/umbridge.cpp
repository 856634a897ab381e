#include "shoal/umbridge.hpp"

#include <algorithm>
#include <mutex>

#include "umbridge/client.hpp"
#include "umbridge/server.hpp"

namespace shoal {
namespace {

Vectors value_of(const umbridge::Result& result) {
  if (const auto* lost = std::get_if<WorkerLost>(&result)) throw Error("{}", lost->message);
  const auto* error = std::get_if<ModelError>(&result);
  if (!error) return std::get<Vectors>(result);
  if (umbridge::is_callers_fault(*error)) throw InputError("{}", error->message);
  throw Error("{}", error->message);
}

}  // namespace

void serve(std::vector<std::shared_ptr<const Model>> models, std::optional<std::uint16_t> port) {
  umbridge::serve(std::move(models), {.port = port});
}

class RemoteModel::Connections {
 public:
  explicit Connections(std::string url) : url_(std::move(url)) {}

  /// After an exception the connection is dropped, since a call on it may still be under way.
  auto lend(const auto& use) {
    std::unique_ptr<umbridge::Client> client = take();
    auto answer = use(*client);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(client));
    return answer;
  }

 private:
  std::unique_ptr<umbridge::Client> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<umbridge::Client>(url_);
    std::unique_ptr<umbridge::Client> client = std::move(idle_.back());
    idle_.pop_back();
    return client;
  }

  std::string url_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<umbridge::Client>> idle_;
};

RemoteModel::RemoteModel(std::string url, std::string name)
    : name_(std::move(name)),
      connections_(std::make_unique<Connections>(std::move(url))),
      operations_(connections_->lend([&](umbridge::Client& client) { return client.operations(name_); })) {}

RemoteModel::~RemoteModel() = default;

Sizes RemoteModel::input_sizes(const Json& config) const {
  return connections_->lend([&](umbridge::Client& client) { return client.input_sizes(name_, config); });
}

Sizes RemoteModel::output_sizes(const Json& config) const {
  return connections_->lend([&](umbridge::Client& client) { return client.output_sizes(name_, config); });
}

Vectors RemoteModel::evaluate(const Vectors& inputs, const Json& config) const {
  return value_of(
      connections_->lend([&](umbridge::Client& client) { return client.run({name_, inputs, config}); }));
}

bool RemoteModel::supports(Operation operation) const {
  return std::ranges::count(operations_, operation) > 0;
}

Vector RemoteModel::differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                                  const Json& config) const {
  const Request request{name_, inputs, config, operation, derivative};
  return value_of(connections_->lend([&](umbridge::Client& client) { return client.run(request); })).at(0);
}

std::vector<Vectors> RemoteModel::evaluate_all(const std::vector<Vectors>& inputs, const Json& config) const {
  std::vector<Request> requests;
  requests.reserve(inputs.size());
  for (const Vectors& one : inputs) requests.push_back({name_, one, config});
  return connections_->lend([&](umbridge::Client& client) {
    std::vector<Vectors> outputs;
    client.evaluate_all(requests, [&](std::span<const umbridge::Result> results) {
      std::ranges::transform(results, std::back_inserter(outputs), value_of);
    });
    return outputs;
  });
}

}  // namespace shoal
