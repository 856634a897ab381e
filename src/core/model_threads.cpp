#include "core/model_threads.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"

namespace shoal {
namespace {

using Result = decltype(Outcome::result);

Sizes sizes_of(const Vectors& vectors) {
  Sizes sizes;
  for (const Vector& vector : vectors) sizes.push_back(vector.size());
  return sizes;
}

void check_derivative(const Request& request, const ModelShape& shape) {
  const Derivative& wanted = request.derivative;
  const bool hessian = request.operation == Operation::apply_hessian;
  if (wanted.out_wrt >= shape.outputs.size() || wanted.in_wrt >= shape.inputs.size() ||
      (hessian && wanted.in_wrt2 >= shape.inputs.size())) {
    throw InputError("an index is out of range: the model has {} inputs and {} outputs, counted from 0",
                     shape.inputs.size(), shape.outputs.size());
  }
  const auto expect_size = [](std::string_view name, const Vector& vector, std::size_t size) {
    if (vector.size() != size) throw InputError("{} has {} numbers, not {}", name, vector.size(), size);
  };
  if (request.operation != Operation::apply_jacobian) {
    expect_size("sens", wanted.sens, shape.outputs[wanted.out_wrt]);
  }
  if (request.operation != Operation::gradient) {
    expect_size("vec", wanted.vec, shape.inputs[hessian ? wanted.in_wrt2 : wanted.in_wrt]);
  }
}

Result run(const Model& model, const Request& request) try {
  if (!model.supports(request.operation)) {
    return ModelError{"UnsupportedFeature", "the model does not offer this operation"};
  }
  const ModelShape shape{model.input_sizes(request.config), model.output_sizes(request.config)};
  if (sizes_of(request.inputs) != shape.inputs) {
    throw InputError("the model takes inputs of sizes {}, not {}", shape.inputs, sizes_of(request.inputs));
  }
  if (request.operation != Operation::evaluate) {
    check_derivative(request, shape);
    return Vectors{
        model.differentiate(request.operation, request.derivative, request.inputs, request.config)};
  }
  Vectors outputs = model.evaluate(request.inputs, request.config);
  if (sizes_of(outputs) != shape.outputs) {
    return ModelError{"InvalidOutput", fmt::format("the model declares outputs of sizes {} but returned {}",
                                                   shape.outputs, sizes_of(outputs))};
  }
  return outputs;
} catch (const InputError& error) {
  return ModelError{"InvalidInput", error.what()};
} catch (const std::exception& error) {
  return ModelError{"ModelFailed", error.what()};
} catch (...) {
  return ModelError{"ModelFailed", "the model threw something that is no std::exception"};
}

std::string no_such_model(const std::string& name) {
  return fmt::format("there is no model named \"{}\"", name);
}

}  // namespace

ModelThreads::ModelThreads(std::vector<std::shared_ptr<const Model>> models, std::size_t threads)
    : models_(std::move(models)) {
  for (std::size_t worker = 0; worker < threads; ++worker) {
    threads_.emplace_back([this, worker](const std::stop_token& stop) { work(stop, worker); });
  }
}

const Model* ModelThreads::find(const std::string& name) const {
  for (const auto& model : models_) {
    if (model->name() == name) return model.get();
  }
  return nullptr;
}

ModelShape ModelThreads::shape(const std::string& model, const Json& config) {
  const Model* found = find(model);
  if (!found) throw InputError("{}", no_such_model(model));
  return {found->input_sizes(config), found->output_sizes(config)};
}

Evaluator::Ticket ModelThreads::submit(Request request, Callback done) {
  const std::scoped_lock lock(mutex_);
  const std::pair place{-request.priority, next_ticket_++};
  waiting_.emplace(place, Job{std::move(request), std::move(done)});
  arrived_.notify_one();
  return place.second;
}

void ModelThreads::cancel(Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiting_, [ticket](const auto& entry) { return entry.first.second == ticket; });
}

void ModelThreads::work(const std::stop_token& stop, std::size_t worker) {
  while (true) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, stop, [this] { return !waiting_.empty(); });
    if (stop.stop_requested()) return;
    const Job job = std::move(waiting_.extract(waiting_.begin()).mapped());
    lock.unlock();

    Outcome outcome{.worker = worker, .started = Clock::now()};
    const Model* model = find(job.request.model);
    outcome.result =
        model ? run(*model, job.request) : ModelError{"ModelNotFound", no_such_model(job.request.model)};
    outcome.finished = Clock::now();
    job.done(std::move(outcome));
  }
}

}  // namespace shoal
