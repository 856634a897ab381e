#include "http/guest.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>

#include "core/text.hpp"

namespace shoal::http {

using namespace std::chrono_literals;

bool House::make_room_in_memory() {
  if (const auto now = SteadyClock::now(); now >= next_sweep) {
    next_sweep = now + capacity.patience / 20;
    for (const auto& guest : std::vector(guests.begin(), guests.end())) {
      if (guest->held_bytes() > Guest::little_bytes && guest->safe_until() < now) guest->leave();
    }
  }
  return held_bytes <= capacity.bytes;
}

bool House::make_room_for_connections() {
  const auto now = SteadyClock::now();
  std::vector<std::shared_ptr<Guest>> overdue;
  std::ranges::copy_if(guests, std::back_inserter(overdue),
                       [&](const auto& each) { return each->safe_until() < now; });
  std::ranges::stable_sort(overdue, {}, &Guest::safe_until);
  overdue.resize(std::min(overdue.size(), guests.size() / 16 + 1));  // Enough to make the search worth it.
  for (const auto& guest : overdue) guest->leave();
  return !overdue.empty();
}

void Guest::welcome(const std::shared_ptr<House>& house, Descriptor socket, const Identity& identity) {
  const auto guest = std::make_shared<Guest>(house, std::move(socket), identity);
  if (!guest->open()) return;
  guest->place_ = house->guests.insert(house->guests.end(), guest);
  if (!identity.earned && !house->gate.takes_token()) {
    guest->refuse(403, "Forbidden", "this port belongs to another user");
  }
  guest->receive();
}

Guest::Guest(std::shared_ptr<House> house, Descriptor socket, const Identity& identity)
    : Stream(house->loop, std::move(socket)),
      house_(std::move(house)),
      identity_(identity),
      linger_(house_->loop) {
  begin(Phase::header);
}

const std::string& Guest::peer() {
  if (!peer_.empty()) return peer_;
  const auto process = identity_.inode == 0 ? std::nullopt : house_->holders.find(identity_.inode);
  return peer_ = process ? fmt::format("pid {}", *process) : identity_.address.host();
}

void Guest::on_departure(std::function<void()> callback) {
  if (phase_ == Phase::handling || phase_ == Phase::streaming) on_departure_ = std::move(callback);
}

void Guest::leave() {
  close();
  linger_.cancel();
  report_piece(false);
  if (phase_ != Phase::handling) recycle(request_.body);
  recycle(reply_body_);
  account(0);
  if (const auto place = std::exchange(place_, std::nullopt)) house_->guests.erase(*place);
}

void Guest::on_end(int /*error*/) {
  leave();
  if (const auto callback = std::exchange(on_departure_, nullptr)) callback();
}

// Reading a request.

void Guest::on_input(std::string_view& input) {
  if (phase_ == Phase::header || phase_ == Phase::body) {
    read_request(input);
  } else if (phase_ != Phase::refused && !account(input.size())) {
    return on_end(0);  // It sends more requests ahead than there is room for.
  }
  if (phase_ == Phase::refused) input = {};
  // A pipelined request. Posting it keeps the handler from being entered within its own reply.
  if (idle_ && !input.empty()) house_->loop.post([this, self = shared_from_this()] { offer_again(); });
}

void Guest::read_request(std::string_view& input) {
  if (std::exchange(idle_, false)) begin(Phase::header);
  const std::size_t offered = input.size();
  Progress progress = Progress::header_done;
  bool go_ahead = false;
  while (progress == Progress::header_done) {
    progress = parser_.feed(input);
    if (progress > Progress::complete) return refuse_unreadable(progress);
    if (phase_ == Phase::header && progress != Progress::incomplete) {
      if (!admit()) return;
      go_ahead = input.empty() && lower_case(request_.headers.find("Expect").value_or("")) == "100-continue";
    }
    if (!account(input.size())) {
      return refuse(503, "Overloaded",
                    fmt::format("the requests in progress fill the limit of {} MiB; try again later",
                                house_->capacity.bytes >> 20));
    }
  }
  if (progress == Progress::complete) {
    phase_ = Phase::handling;
    return house_->handler(std::shared_ptr<Exchange>(shared_from_this(), this));
  }
  credit(offered - input.size());
  if (go_ahead) write(head_.assign("HTTP/1.1 100 Continue\r\n\r\n"));
  acknowledge_now();
}

bool Guest::admit() {
  const Gate::Verdict verdict = house_->gate.admit(request_, identity_.earned);
  admission_ = verdict.admission;
  phase_ = Phase::body;
  if (!admission_) refuse(403, "Forbidden", std::string(verdict.refusal));
  if (!verdict.moved_to.empty()) {
    Headers headers;
    headers.add("Location", verdict.moved_to);
    refuse(307, "Moved", "the address ends with a slash", headers);
  }
  return phase_ == Phase::body;
}

// Writing a reply.

void Guest::reply(int status, std::string_view body, const Headers& headers) {
  start_reply(status, body, headers);
  keep_body();
  continue_reply();
}

void Guest::reply(Response&& response) {
  reply_body_.swap(response.body);
  start_reply(response.status, reply_body_, response.headers);
  continue_reply();
}

void Guest::start_reply(int status, std::string_view body, const Headers& headers) {
  on_departure_ = nullptr;
  begin(Phase::replying);
  if (!is_open()) return;
  if (!parser_.keep_alive()) close_follows();
  send(status, body, headers, parser_.keep_alive());
}

void Guest::continue_reply() {
  recycle(request_.body);
  if (!draining()) {
    report_piece(is_open());
    if (!parser_.keep_alive() || !is_open()) return leave();
    recycle(reply_body_);
    phase_ = Phase::header;
    idle_ = true;
    if (leftover_bytes() > 0) house_->loop.post([this, self = shared_from_this()] { offer_again(); });
  }
  account(leftover_bytes());
}

void Guest::on_sent(std::size_t bytes) {
  credit(bytes);
  if (phase_ == Phase::replying) continue_reply();
  if (phase_ == Phase::streaming && !draining()) report_piece(true);
}

bool Guest::start_stream(int status, const Headers& headers) {
  const bool has_length = headers.find("Content-Length").has_value();
  const bool is_old = parser_.is_version_1_0();
  if (is_old && !has_length && headers.find("Content-Type") != "text/event-stream") {
    reply(error_response(505, "InvalidInput", "this reply comes in chunks, which needs HTTP/1.1"));
    return false;
  }
  on_departure_ = nullptr;
  begin(Phase::streaming);
  is_chunked_ = !has_length && !is_old;
  head_ = fmt::format("HTTP/1.1 {} {}\r\n", status, reason_phrase(status));
  if (is_chunked_) head_.append("Transfer-Encoding: chunked\r\n");
  if (!parser_.keep_alive() || is_old) head_.append("Connection: close\r\n");
  if (is_open()) write(head_.append(headers.lines()).append("\r\n"));
  return true;
}

void Guest::stream(std::string_view piece, std::function<void(bool)> taken) {
  on_taken_ = std::move(taken);
  if (!is_open()) return report_piece(false);
  begin(piece.empty() ? Phase::replying : Phase::streaming);
  if (is_chunked_) {
    write(head_.assign(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n"));
  } else if (!piece.empty()) {
    write(head_.assign(piece));
  }
  if (piece.empty()) return continue_reply();
  if (!draining()) report_piece(true);
}

void Guest::report_piece(bool taken) {
  if (on_taken_)
    house_->loop.post([callback = std::exchange(on_taken_, nullptr), taken] { callback(taken); });
}

void Guest::send(int status, std::string_view body, const Headers& headers, bool keep_alive) {
  head_.assign("HTTP/1.1 ").append(std::to_string(status)).append(" ").append(reason_phrase(status));
  if (!headers.find("Content-Type")) head_.append("\r\nContent-Type: application/json");
  head_.append("\r\nContent-Length: ").append(std::to_string(body.size())).append("\r\n");
  if (!keep_alive) head_.append("Connection: close\r\n");
  if (keep_alive && parser_.is_version_1_0()) head_.append("Connection: keep-alive\r\n");
  write(head_.append(headers.lines()).append("\r\n"), request_.method == "HEAD" ? "" : body);
}

/// Closing at once would reset a client that is still sending, before it has read why.
void Guest::refuse(int status, const std::string& type, const std::string& message, const Headers& headers) {
  const Response refusal = error_response(status, type, message);
  send(status, refusal.body, headers, false);
  keep_body();
  phase_ = Phase::refused;
  idle_ = false;
  request_.headers.clear();
  recycle(request_.body);
  account(0);
  if (!draining()) shutdown(socket(), SHUT_WR);
  linger_.after(5s, [this, weak = weak_from_this()] {
    if (const auto self = weak.lock()) leave();
  });
}

void Guest::refuse_unreadable(Progress fault) {
  if (fault == Progress::header_too_large) {
    refuse(431, "InvalidInput",
           fmt::format("the header is over the limit of {} KiB", max_header_bytes >> 10));
  } else if (fault == Progress::body_too_large) {
    refuse(413, "InvalidInput", fmt::format("the body is over the limit of {} MiB", max_body_bytes >> 20));
  } else {
    refuse(400, "InvalidInput", "the request is not valid HTTP/1.1");
  }
}

// Its claim to room.

void Guest::begin(Phase phase) {
  phase_ = phase;
  safe_until_ = SteadyClock::now() + house_->capacity.patience;
}

/// Progress buys time, but none can be saved up.
void Guest::credit(std::size_t bytes) {
  const auto bought =
      SteadyClock::duration(1s) * static_cast<std::int64_t>(bytes) / Capacity::slowest_bytes_per_second;
  const auto now = SteadyClock::now();
  safe_until_ = std::min(std::max(safe_until_, now - house_->capacity.patience) + bought,
                         now + house_->capacity.patience);
}

SteadyClock::time_point Guest::safe_until() const {
  const bool waits = phase_ == Phase::handling || (phase_ == Phase::streaming && !draining());
  if (waits) return SteadyClock::time_point::max();
  if (phase_ == Phase::refused) return {};
  if (!identity_.earned && !admission_) return SteadyClock::time_point(1ns);  // A stranger.
  return safe_until_;
}

/// Books what it holds, with the whole of a body that is announced. False if there is no room for that.
bool Guest::account(std::size_t unread) {
  const bool reading = is_open() && phase_ == Phase::body;
  const std::size_t body = std::max(request_.body.size() + unread, reading ? parser_.stated_length() : 0);
  const std::size_t header = request_.target.size() + request_.headers.lines().size();
  const std::size_t held = header + body + backlog_bytes() + reply_body_.size();
  const bool grows = held > held_bytes_;
  house_->held_bytes += held - std::exchange(held_bytes_, held);
  if (!grows || held <= little_bytes || house_->held_bytes <= house_->capacity.bytes) return true;
  // It is in use at this moment, so it must not be the one to go.
  const Phase phase = std::exchange(phase_, Phase::handling);
  const bool fits = house_->make_room_in_memory();
  phase_ = phase;
  return fits;
}

}  // namespace shoal::http
