#include "pool/trace.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>

#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/terminal.hpp"
#include "pool/subject.hpp"

namespace shoal::pool {
namespace {

constexpr std::string_view first_bytes = "{\"began\":";

Subject subject_for_trace(std::string_view body) try {
  Subject subject = subject_of(body);
  if (body.size() > Trace::max_config_bytes && subject.config.dump().size() > Trace::max_config_bytes) {
    subject.config = Json();
  }
  return subject;
} catch (const InputError&) {
  return {.config = Json()};
}

}  // namespace

Trace::Trace(const std::filesystem::path& file)
    : path_(file), file_(open(file.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_) throw InputError("cannot write the trace {}: {}", file.string(), std::strerror(errno));
  std::string start(first_bytes.size(), '\0');
  if (pread(file_.get(), start.data(), start.size(), 0) > 0) {
    if (start != first_bytes) throw InputError("{} exists, and is no trace", file.string());
    unwritten_ = "\n";  // The last run may have been killed within a line.
  }
  append({{"began", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}});
  writer_ = std::jthread([this](const std::stop_token& stop) { write_until(stop); });
}

double Trace::time_of(TimePoint time) const {
  return std::round(seconds(time - began_) * 1e7) / 1e7;
}

void Trace::add(const Entry& entry) {
  Subject subject = subject_for_trace(entry.body);
  append({{"arrival", time_of(entry.arrival)},
          {"start", time_of(entry.start)},
          {"end", time_of(entry.end)},
          {"pool", std::string(entry.pool)},
          {"server", std::string(entry.server)},
          {"slot", entry.slot},
          {"call", std::string(path_of(entry.call).substr(1))},
          {"model", subject.model.substr(0, max_config_bytes)},
          {"config", std::move(subject.config)},
          {"client", std::string(entry.client)},
          {"points", entry.points},
          {"outcome", std::string(entry.outcome)}});
}

void Trace::add_usage(std::string_view pool, std::string_view server, const Usage& usage) {
  append({{"time", time_of(Clock::now())},
          {"pool", std::string(pool)},
          {"server", std::string(server)},
          {"cpu_seconds", usage.cpu_seconds},
          {"resident_bytes", usage.resident_bytes}});
}

void Trace::append(Json::Object line) {
  const std::string text = Json(std::move(line)).dump();
  const std::lock_guard lock(mutex_);
  if (unwritten_.size() < max_unwritten_bytes) {
    unwritten_.append(text).push_back('\n');
  } else {
    ++dropped_;
  }
}

void Trace::write_until(const std::stop_token& stop) {
  bool failed = false;
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    last = wake_.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); });
    const std::string text = std::exchange(unwritten_, {});
    const std::size_t dropped = std::exchange(dropped_, 0);
    lock.unlock();
    if (dropped > 0)
      print_note(fmt::format("shoal: the disk is slow, and the trace lacks {} lines", dropped));
    if (!failed && !write_all(file_.get(), text)) {
      failed = true;
      print_note(fmt::format("shoal: the trace {} ends here: {}", path_.string(), std::strerror(errno)));
    }
  }
}

}  // namespace shoal::pool
